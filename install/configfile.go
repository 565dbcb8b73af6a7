package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/shim"
)

// addedKey lists, each as KEY=VALUE, those of guard's settings that could as well be the user's. It is a setting
// and no comment, because libraries that rewrite git's config drop comments.
const addedKey = "guard.added"

// setting is a line that guard wants in a git config file.
type setting struct {
	key, value string
	// redundant says that git behaves this way already. The line is then kept if it is there, and not added if not.
	redundant bool
	// first puts the line at the top of the file and not at the end.
	first bool
}

// configure declares all of guard's lines in a config file. seen is what git reads now, from this file and others.
func (d *draft) configure(path string, seen git.Config, settings ...setting) {
	path = resolve(path) // As git does, write through a link.
	d.wants.Configs = with(d.wants.Configs, path)
	lines := splitConfig(strings.TrimPrefix(d.read(path).data, byteOrderMark))
	var present []string
	for i, own := range ownLines(lines) {
		if own {
			present = append(present, lines[i].key+"="+lines[i].value)
		}
	}
	settings = slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.redundant && !slices.Contains(present, s.String()) })
	var wanted []string
	for _, s := range withAdded(settings) {
		wanted = append(wanted, s.String())
	}
	// The lines move to the end of the file only if something after them has overruled them.
	unsettled := slices.ContainsFunc(settings, func(s setting) bool {
		return s.first || !s.redundant && seen.Value(s.canonicalKey()) != s.value
	})
	if unsettled || strings.Contains(d.read(path).data, mark) || !slices.Equal(with(present), with(wanted)) {
		d.editConfig(path, settings)
	}
}

// editConfig replaces guard's lines in a config file. It edits the text itself, because git config takes a process
// for each key and cannot take a section back byte for byte.
func (d *draft) editConfig(path string, settings []setting) {
	f := d.read(path)
	switch {
	case f.isRegular():
	case len(settings) == 0:
		return
	case f.exists:
		// Such as the null device, which GIT_CONFIG_GLOBAL often names, and which root could replace.
		d.fail(fmt.Errorf("cannot write git's config to %s: it is neither a file nor a link to one", path))
		return
	default:
		f = regular("", 0o644, d.folder(filepath.Dir(path)).owner)
		d.made = append(d.made, path)
	}
	if slices.ContainsFunc(splitConfig(f.data), configLine.joined) {
		d.note("a library had run lines of " + path + " together, and guard has taken them apart: check your settings there")
	}
	f.data = rewriteConfig(f.data, settings)
	planned := len(d.steps)
	d.put(path, summarize(settings), f)
	if len(d.steps) > planned {
		d.steps[len(d.steps)-1].locked = true
	}
}

func summarize(settings []setting) string {
	if len(settings) == 0 {
		return "without guard's lines"
	}
	var keys []string
	for _, s := range settings {
		keys = with(keys, s.key)
	}
	return "sets " + strings.Join(keys, ", ")
}

const byteOrderMark = "\ufeff"

// rewriteConfig is its own inverse: with no settings it gives back the text that it was first given.
func rewriteConfig(content string, settings []setting) string {
	body := strings.TrimPrefix(content, byteOrderMark)
	lines := usersLines(splitConfig(separateJoined(body)))
	end := len(lines)
	if end > 0 && lines[end-1] == "" {
		end--
	}
	settings = withAdded(settings)
	lines = slices.Concat(render(settings, true), lines[:end], render(settings, false), lines[end:])
	return strings.TrimSuffix(content, body) + strings.Join(lines, "\n")
}

// namesGuard reports whether only guard would write a setting.
func namesGuard(key, value string) bool {
	value = strings.Trim(value, `"`) // GitPython may have made the quotes part of it.
	switch name := key[strings.LastIndexByte(key, '.')+1:]; {
	case strings.HasPrefix(key, "hook.guard-"):
		return slices.ContainsFunc(slices.Concat(cloneRole.hooks(), serverRole.hooks()), func(hook shim.Hook) bool { return key == hookKey(hook, name) }) &&
			(name == "command" || name == "event" || name == "enabled" && value == "true")
	case strings.HasPrefix(key, "gc."+pinnedPattern()+"."):
		return value == keep.Expiry
	case strings.HasPrefix(key, "includeif.gitdir:"):
		return strings.HasSuffix(value, "/guard/"+includedFile)
	default:
		return key == addedKey || key == templateKey && strings.HasSuffix(value, "/guard/"+templateName)
	}
}

// withAdded appends the list of those settings that do not name guard.
func withAdded(settings []setting) []setting {
	all := slices.Clone(settings)
	for _, s := range settings {
		if !namesGuard(s.canonicalKey(), s.value) {
			all = append(all, setting{key: addedKey, value: s.String()})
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
			own[i] = line.marked() || !hasMarks && namesGuard(line.key, line.value)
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
			if alone := headerPattern.FindString(header) == strings.TrimRight(header, " \t\r"); users || !alone || !guards && !line.marked() {
				kept = append(kept, header)
			}
			guards, users = false, false
		case own[i]:
			guards = true
		default:
			kept, users = append(kept, line.text), users || line.key != ""
		}
	}
	slices.Reverse(kept)
	return kept
}

// render returns the lines for the top of the file, or those for its end.
func render(settings []setting, first bool) []string {
	var lines []string
	header := ""
	for _, s := range settings {
		if s.first != first {
			continue
		}
		if s.header() != header {
			header = s.header()
			lines = append(lines, header)
		}
		lines = append(lines, s.line())
	}
	return lines
}

func (s setting) split() (section, subsection, name string) {
	dot := strings.LastIndexByte(s.key, '.')
	section, subsection, _ = strings.Cut(s.key[:dot], ".")
	return section, subsection, s.key[dot+1:]
}

// canonicalKey returns the key as git config --list prints it.
func (s setting) canonicalKey() string {
	section, _, name := s.split()
	return strings.ToLower(section) + s.key[len(section):len(s.key)-len(name)] + strings.ToLower(name)
}

func (s setting) header() string {
	section, subsection, _ := s.split()
	if subsection != "" {
		section += ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(subsection) + `"`
	}
	return "[" + section + "]"
}

func (s setting) line() string {
	_, _, name := s.split()
	return "\t" + name + " = " + quoteConfig(s.value)
}

// String returns the setting as git config --list prints it.
func (s setting) String() string { return s.canonicalKey() + "=" + s.value }
