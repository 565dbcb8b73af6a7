package install

import (
	"hash/crc32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/internal/shim"
)

// Many tools install themselves by adding lines to whatever hook they find. A shim ends its shell as soon as it can,
// so such lines run only once install has put them below endLine.

// mostShimLines is more than any release has written in a shim.
const mostShimLines = 100

// addedLines returns the lines of a shim that guard did not write. It fails if they cannot be told from guard's.
// The checksum tells them apart, whichever release wrote the shim.
func (f file) addedLines() (added string, ok bool) {
	at := headerLine.FindStringSubmatchIndex(f.data)
	above, hasShebang := strings.CutPrefix(f.data[:at[0]], shebangLine)
	sum, _ := strconv.ParseUint(f.data[at[2]:at[3]], 16, 32) // The pattern admits only what parses.
	lines := slices.Collect(strings.Lines(f.data[at[1]:]))
	start := slices.IndexFunc(lines, func(line string) bool { return line == openFunction || strings.HasPrefix(line, "guard=") })
	if !hasShebang || start < 0 {
		return "", false
	}
	inside, below, ok := findSealed(lines[start:], uint32(sum))
	return above + strings.Join(slices.Concat(lines[:start], inside, below), ""), ok
}

// findSealed looks for the text with the given checksum, allowing for one run of other lines inside it and one below.
func findSealed(lines []string, sum uint32) (inside, below []string, ok bool) {
	raw := make([][]byte, len(lines))
	for i, line := range lines {
		raw[i] = []byte(line)
	}
	var head uint32
	for cut := range min(len(lines), mostShimLines) {
		for resume := cut; resume < len(lines) && (cut > 0 || resume == 0); resume++ {
			// Lines inside one of guard's loops or cases may make no sense outside it.
			if strings.HasPrefix(lines[resume], "\t") {
				continue
			}
			for end, seen := resume, head; end < min(len(lines), resume+mostShimLines); end++ {
				if seen = crc32.Update(seen, crc32.IEEETable, raw[end]); seen == sum {
					return lines[cut:resume], lines[end+1:], true
				}
			}
		}
		head = crc32.Update(head, crc32.IEEETable, raw[cut])
	}
	return nil, nil, false
}

// takeAdded returns the lines that others have added to a shim. If there is no telling, it saves the whole file.
func (d *draft) takeAdded(folder, event string, f file) string {
	if !f.isShim() {
		return ""
	}
	added, ok := f.addedLines()
	if !ok {
		d.setAside(folder, event, f, "guard's hook had been edited")
	}
	if strings.TrimSpace(added) == "" || !ok {
		return ""
	}
	return strings.TrimSuffix(added, "\n") + "\n"
}

// leaveAdded makes added lines the hook at path, or saves them if an earlier hook has come back there.
func (d *draft) leaveAdded(folder, event, path, added string) {
	if added == "" {
		return
	}
	hook := regular(shebangLine+added, 0o755, d.folder(filepath.Dir(path)).owner)
	if f := d.read(path); f.exists && !f.isShim() {
		d.setAside(folder, event, hook, "lines had been added to guard's hook")
	} else {
		d.put(path, "the lines that had been added to guard's hook", hook)
	}
}

// checkAdded finds a shim with lines that may never run.
func checkAdded(folder string, hook shim.Hook, repair string) *Gap {
	path := filepath.Join(folder, hook.Event())
	for _, path := range [...]string{path, path + preCommitSuffix, filepath.Join(path+".d", dropInName)} {
		if f, _ := readFile(path); f.isEditedShim() { // What cannot be read is left to the probe.
			return &Gap{Problem: path + " has been edited, and lines that were added there may never run", Repair: repair}
		}
	}
	return nil
}
