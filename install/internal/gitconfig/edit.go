// Package gitconfig knows which settings guard needs in git's config, and plans their lines in a config file.
//
// It edits the text itself, because git config takes a process for each key and cannot take a section back byte for
// byte. Its lines stay recognizable after git, or a library, has rewritten the file.
package gitconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
)

// addedKey lists, each as KEY=VALUE, those of guard's settings that could as well be the user's. It is a setting
// and no comment, because libraries that rewrite git's config drop comments.
const addedKey = "guard.added"

// Setting is a line that guard wants in a git config file.
type Setting struct {
	Key, Value string
	// Redundant says that git behaves this way already. The line is then kept if it is there, and not added if not.
	Redundant bool
	// First puts the line at the top of the file and not at the end.
	First bool
}

// Set plans for the settings to be all of guard's lines in a file. seen is what git reads now, from this file and others.
func Set(plan *fsplan.Plan, path string, seen git.Config, settings ...Setting) {
	content := plan.Read(path).Data
	lines := splitLines(strings.TrimPrefix(content, byteOrderMark))
	present, wanted := map[string]bool{}, map[string]bool{}
	for i, own := range ownLines(lines) {
		if own {
			present[lines[i].key+"="+lines[i].value] = true
		}
	}
	settings = slices.DeleteFunc(slices.Clone(settings), func(s Setting) bool { return s.Redundant && !present[s.String()] })
	for _, s := range withAdded(settings) {
		wanted[s.String()] = true
	}
	// The lines move to the end of the file only if something after them has overruled them.
	mayMove := slices.ContainsFunc(settings, func(s Setting) bool {
		return s.First || !s.Redundant && seen.Value(git.CanonicalKey(s.Key)) != s.Value
	})
	if mayMove || strings.Contains(content, mark) || !maps.Equal(present, wanted) {
		replace(plan, path, settings)
	}
}

// Withdraw plans to take guard's lines out of a file, which need not exist.
func Withdraw(plan *fsplan.Plan, path string) {
	if plan.Read(path).IsRegular() {
		replace(plan, path, nil)
	}
}

func replace(plan *fsplan.Plan, path string, settings []Setting) {
	f := plan.Read(path)
	if f.Exists && !f.IsRegular() {
		// Such as the null device, which GIT_CONFIG_GLOBAL often names, and which root could replace.
		plan.Fail(fmt.Errorf("cannot write git's config to %s: it is neither a file nor a link to one", path))
		return
	}
	if slices.ContainsFunc(splitLines(f.Data), configLine.joined) {
		plan.Note("a library had run lines of " + path + " together, and guard has taken them apart: check your settings there")
	}
	plan.Edit(path, summarize(settings), rewrite(f.Data, settings), path+".lock")
}

func summarize(settings []Setting) string {
	if len(settings) == 0 {
		return "without guard's lines"
	}
	var keys []string
	for _, s := range settings {
		keys = append(keys, s.Key)
	}
	return "sets " + strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", ")
}

const byteOrderMark = "\ufeff"

// rewrite is its own inverse: with no settings it gives back the text that it was first given, but for the
// newline that a last backslash needs.
func rewrite(content string, settings []Setting) string {
	body := strings.TrimPrefix(content, byteOrderMark)
	all := splitLines(separateJoined(body))
	if last := &all[len(all)-1]; last.unfinished && len(settings) > 0 {
		last.text += "\n"
	}
	lines := usersLines(all)
	end := len(lines)
	if end > 0 && lines[end-1] == "" {
		end--
	}
	settings = withAdded(settings)
	start := min(sectionless(all), end)
	lines = slices.Concat(lines[:start], render(settings, true), lines[start:end], render(settings, false), lines[end:])
	return strings.TrimSuffix(content, body) + strings.Join(lines, "\n")
}

// sectionless counts the lines down to the last setting that has no header above it. One of guard's would give it a section.
func sectionless(lines []configLine) (count int) {
	for i := 0; i < len(lines) && !lines[i].opens; i++ {
		if lines[i].key != "" {
			count = i + 1
		}
	}
	return count
}

// withAdded appends the list of those settings that do not name guard.
func withAdded(settings []Setting) []Setting {
	all := slices.Clone(settings)
	for _, s := range settings {
		if !NamesGuard(git.CanonicalKey(s.Key), s.Value) {
			all = append(all, Setting{Key: addedKey, Value: s.String()})
		}
	}
	return all
}

// ownLines tells, for each line, whether it is one of guard's settings.
func ownLines(lines []configLine) []bool {
	var added []string
	for _, line := range lines {
		if line.key == addedKey {
			added = append(added, line.value)
		}
	}
	// Where the marks are still there, what has none is the user's.
	hasMarks := slices.ContainsFunc(lines, configLine.marked)
	own := make([]bool, len(lines))
	for i, line := range slices.Backward(lines) {
		if at := slices.Index(added, line.key+"="+line.value); at >= 0 {
			own[i], added = true, slices.Delete(added, at, at+1)
		} else if line.key != "" {
			own[i] = line.marked() || !hasMarks && NamesGuard(line.key, line.value)
		}
	}
	return own
}

// usersLines drops guard's settings, and the header of each section that held nothing else. git config adds a key to
// the last section of its name, which may be guard's, and that section's header then stays as the user's own.
func usersLines(lines []configLine) []string {
	own := ownLines(lines)
	var kept []string
	guards, users := false, false
	for i, line := range slices.Backward(lines) {
		switch {
		case line.opens:
			header := strings.Replace(line.text, mark, "", 1)
			alone := headerPattern().FindString(header) == strings.TrimRight(header, " \t\r")
			if users || !alone || !guards && !line.marked() {
				kept = append(kept, header)
			}
			guards, users = false, false
		case own[i]:
			guards = true
		default:
			kept = append(kept, line.text)
			users = users || line.key != ""
		}
	}
	slices.Reverse(kept)
	return kept
}

// render returns the lines for the top of the file, or those for its end.
func render(settings []Setting, first bool) []string {
	var lines []string
	header := ""
	for _, s := range settings {
		if s.First != first {
			continue
		}
		if s.header() != header {
			header = s.header()
			lines = append(lines, header)
		}
		_, _, name := s.split()
		lines = append(lines, "\t"+name+" = "+quote(s.Value))
	}
	return lines
}

func (s Setting) split() (section, subsection, name string) {
	dot := strings.LastIndexByte(s.Key, '.')
	section, subsection, _ = strings.Cut(s.Key[:dot], ".")
	return section, subsection, s.Key[dot+1:]
}

func (s Setting) header() string {
	section, subsection, _ := s.split()
	if subsection != "" {
		section += ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(subsection) + `"`
	}
	return "[" + section + "]"
}

// String returns the setting as git config --list prints it.
func (s Setting) String() string { return git.CanonicalKey(s.Key) + "=" + s.Value }
