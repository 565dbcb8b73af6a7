package hookdir

import (
	"hash/crc32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
)

// Many tools install themselves by adding lines to whatever hook they find. A shim ends its shell as soon as it can,
// so such lines run only once install has put them below endLine.

// maxShimLines is more than any release has written in a shim.
const maxShimLines = 100

// addedLines returns the lines of a shim that guard did not write. It fails if they cannot be told from guard's.
// The checksum tells them apart, whichever release wrote the shim.
func addedLines(f fsplan.File) (added string, ok bool) {
	at := headerLine().FindStringSubmatchIndex(f.Data)
	above, hasShebang := strings.CutPrefix(f.Data[:at[0]], shebangLine)
	sum, _ := strconv.ParseUint(f.Data[at[2]:at[3]], 16, 32) // The pattern admits only what parses.
	lines := slices.Collect(strings.Lines(f.Data[at[1]:]))
	start := slices.IndexFunc(lines, func(line string) bool { return line == openFunction || strings.HasPrefix(line, "guard=") })
	if !hasShebang || start < 0 {
		return "", false
	}
	inside, below, ok := findChecksummed(lines[start:], uint32(sum))
	return above + strings.Join(slices.Concat(lines[:start], inside, below), ""), ok
}

// findChecksummed finds the text with a checksum, allowing for one run of other lines inside it and one below.
func findChecksummed(lines []string, sum uint32) (inside, below []string, ok bool) {
	raw := make([][]byte, len(lines))
	for i, line := range lines {
		raw[i] = []byte(line)
	}
	var head uint32
	for cut := range min(len(lines), maxShimLines) {
		for resume := cut; resume < len(lines) && (cut > 0 || resume == 0); resume++ {
			// Lines inside one of guard's loops or cases may make no sense outside it.
			if strings.HasPrefix(lines[resume], "\t") {
				continue
			}
			for end, seen := resume, head; end < min(len(lines), resume+maxShimLines); end++ {
				seen = crc32.Update(seen, crc32.IEEETable, raw[end])
				if seen == sum {
					return lines[cut:resume], lines[end+1:], true
				}
			}
		}
		head = crc32.Update(head, crc32.IEEETable, raw[cut])
	}
	return nil, nil, false
}

// addedLinesOrSave returns the lines that others have added to a shim. If there is no telling, it saves the whole file.
func (d Dir) addedLinesOrSave(event string, f fsplan.File) string {
	if !IsShim(f) {
		return ""
	}
	added, ok := addedLines(f)
	// Lines that the shell never reached may not parse, and would then fail every run of the hook.
	if !ok || added != "" && !git.ParsesAsShell(added) {
		d.save(event, f, wasEdited)
		return ""
	}
	if strings.TrimSpace(added) == "" {
		return ""
	}
	return strings.TrimSuffix(added, "\n") + "\n"
}

// restoreAdded makes added lines the hook at path, or saves them if an earlier hook has come back there.
func (d Dir) restoreAdded(event, path, added string) {
	if added == "" {
		return
	}
	hook := d.Plan.NewFile(path, shebangLine+added, 0o755)
	if f := d.Plan.Read(path); f.Exists && !IsShim(f) {
		d.save(event, hook, "lines had been added to guard's hook")
	} else {
		d.Plan.Put(path, "the lines that had been added to guard's hook", hook)
	}
}

// EditedShim returns the path of a hook's shim in dir that has been edited, or "". It passes over what cannot be read.
func EditedShim(dir string, hook shim.Hook) string {
	path := filepath.Join(dir, hook.Event())
	for _, path := range [...]string{path, path + shim.LegacySuffix, filepath.Join(path+".d", dropInName)} {
		if f, _ := fsplan.Read(path); IsEditedShim(f) {
			return path
		}
	}
	return ""
}
