package gitconfig

import (
	"regexp"
	"strings"
	"sync"
)

// configLine is a line of a git config file, with the lines that continue it.
type configLine struct {
	text string
	// opens says that the line is a section's header.
	opens bool
	// key is as git config --list prints it. It is empty unless the line is a setting and nothing else.
	key, value string
	// unfinished says that the file ends in the line's backslash, so that git would read the next line into its value.
	unfinished bool
}

var (
	headerPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]`)
	})
	settingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^\s*([A-Za-z][\w-]*)\s*(?:=(.*))?`) })
	escapePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(.)`) })
)

// splitLines takes a config apart so that joining the texts with newlines gives it back. Libraries that read git's
// config keep neither its layout nor the order of its sections.
func splitLines(content string) []configLine {
	var lines []configLine
	section := ""
	for rest := strings.Split(content, "\n"); len(rest) > 0; rest = rest[1:] {
		line := configLine{text: rest[0]}
		afterHeaders := line.text
		for headerPattern().MatchString(afterHeaders) {
			header := headerPattern().FindStringSubmatch(afterHeaders)
			line.opens = true
			section = strings.ToLower(header[1]) + "."
			afterHeaders = afterHeaders[len(header[0]):]
			if header[2] != "" {
				section += escapePattern().ReplaceAllString(header[2], "$1") + "."
			}
		}
		if match := settingPattern().FindStringSubmatch(afterHeaders); match != nil {
			start := len(line.text) - len(afterHeaders) + len(match[0]) - len(match[2])
			value, continued := unquote(match[2])
			for continued && len(rest) > 1 {
				rest = rest[1:]
				line.text += "\n" + rest[0]
				value, continued = unquote(line.text[start:])
			}
			line.unfinished = continued
			if !line.opens {
				line.key, line.value = section+strings.ToLower(match[1]), value
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// written returns all that follows a setting's equals sign.
func (l configLine) written() string {
	_, written, _ := strings.Cut(l.text, "=")
	return strings.TrimSpace(written)
}

// unquote reads a value as git does, and reports whether it goes on in the next line.
func unquote(written string) (value string, continued bool) {
	written = strings.TrimLeft(strings.ReplaceAll(strings.TrimSuffix(written, "\r"), "\r\n", "\n"), " \t")
	var out []byte
	quoted, end := false, 0
	for i := 0; i < len(written) && (quoted || written[i] != '#' && written[i] != ';'); i++ {
		switch c := written[i]; {
		case c == '"':
			quoted = !quoted
		case c != '\\':
			out = append(out, c)
			if !quoted && (c == ' ' || c == '\t') {
				continue
			}
		case i+1 == len(written):
			return string(out), true
		default:
			i++
			out = append(out, configUnescapes.Replace(written[i:i+1])...)
		}
		end = len(out)
	}
	return string(out[:end]), false
}

var (
	configEscapes   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)
	configUnescapes = strings.NewReplacer("n", "\n", "t", "\t", "b", "\b", "\n", "")
)

// quote quotes only where it must: GitPython takes quotes and backslashes for part of the value, and escapes
// them again when it writes the file.
func quote(value string) string {
	if strings.ContainsAny(value, "\\\"#;\n\t\r") || strings.TrimSpace(value) != value {
		return `"` + configEscapes.Replace(value) + `"`
	}
	return value
}
