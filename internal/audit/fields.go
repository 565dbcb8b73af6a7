package audit

import "bytes"

// This file finds a field in a line without parsing the line, which takes a hundred times as long as reading it.
// A string cannot pass for a field, since the quotes in it are escaped.

// stringField returns a field, unless it is missing or has escapes.
func stringField(line []byte, name string) (value []byte, known bool) {
	// The search would stop at every quote if it began with one.
	start := bytes.Index(line, []byte(name+`":`))
	if start < 1 || line[start-1] != '"' {
		return nil, false
	}
	rest, opens := bytes.CutPrefix(bytes.TrimPrefix(line[start+len(name)+2:], []byte(" ")), []byte(`"`))
	value, known = plainString(rest)
	return value, opens && known
}

// refField is stringField for the ref, whose name usually has the line's first slash. One rare byte is found much faster.
func refField(line []byte) (value []byte, known bool) {
	if slash := bytes.IndexByte(line, '/'); slash > 0 && bytes.HasSuffix(line[:slash], []byte(`"ref":"refs`)) {
		return plainString(line[slash-len("refs"):])
	}
	return stringField(line, "ref")
}

// plainString returns the text before the closing quote, if that has no escapes.
func plainString(text []byte) (value []byte, known bool) {
	end := bytes.IndexByte(text, '"')
	value = text[:max(0, end)]
	return value, end >= 0 && bytes.IndexByte(value, '\\') < 0
}

// keptField returns what stands between the brackets of the kept tips, if those are the line's first.
func keptField(line []byte) (list []byte, known bool) {
	start := bytes.IndexByte(line, '[') + 1
	length := bytes.IndexByte(line[start:], ']')
	if length < 0 || !bytes.HasSuffix(line[:start], []byte(`"kept":[`)) {
		return nil, false
	}
	return line[start : start+length], true
}

// hasRemote reports whether a line has that field. The search is faster from a rare letter, and no other name ends so.
func hasRemote(line []byte) bool { return bytes.Contains(line, []byte(`mote":`)) }

// lastField returns so many bytes from the end of a line's last field, if that is a string. Where guard has written a
// wrapper, it is the last.
func lastField(line []byte, length int) (value []byte, isString bool) {
	end := max(0, len(line)-len(`"}`))
	return line[max(0, end-length):end], string(line[end:]) == `"}`
}
