package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
)

// mark ends every line that guard adds to a git config file. guard edits the text itself, because git config takes
// a process for each key and cannot take a section back byte for byte.
const mark = " # added by guard install"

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
	present := markedLines(d.read(path).data)
	settings = slices.DeleteFunc(slices.Clone(settings), func(s setting) bool {
		return s.redundant && !slices.Contains(present, s.line())
	})
	// The lines move to the end of the file only if something after them has overruled them.
	unsettled := slices.ContainsFunc(settings, func(s setting) bool {
		return s.first || !s.redundant && seen.Value(s.canonicalKey()) != s.value
	})
	if unsettled || !slices.Equal(present, render(settings, false)) {
		d.editConfig(path, settings)
	}
}

// editConfig replaces guard's lines in a config file.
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

// rewriteConfig is its own inverse: with no settings it gives back the text that it was first given.
func rewriteConfig(content string, settings []setting) string {
	const byteOrderMark = "\ufeff"
	body := strings.TrimPrefix(content, byteOrderMark)
	lines := unmarked(strings.Split(body, "\n"))
	end := len(lines)
	if end > 0 && lines[end-1] == "" {
		end--
	}
	lines = slices.Concat(render(settings, true), lines[:end], render(settings, false), lines[end:])
	return strings.TrimSuffix(content, body) + strings.Join(lines, "\n")
}

func marked(line string) bool { return strings.HasSuffix(strings.TrimSuffix(line, "\r"), mark) }

func markedLines(content string) []string {
	return slices.DeleteFunc(strings.Split(content, "\n"), func(line string) bool { return !marked(line) })
}

// unmarked drops guard's lines. git config adds a key to the last section of its name, which may be guard's,
// and that section's header then stays as the user's own.
func unmarked(lines []string) []string {
	var kept []string
	header := ""
	for _, line := range lines {
		switch content := strings.TrimSpace(line); {
		case marked(line):
			if strings.HasPrefix(content, "[") {
				header = strings.TrimSuffix(content, mark)
			}
			continue
		case content == "" || content[0] == '#' || content[0] == ';':
		case content[0] != '[' && header != "":
			kept = append(kept, header)
			fallthrough
		default:
			header = ""
		}
		kept = append(kept, line)
	}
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
		section += " " + quoteConfig(subsection)
	}
	return "[" + section + "]" + mark
}

func (s setting) line() string {
	_, _, name := s.split()
	return "\t" + name + " = " + quoteConfig(s.value) + mark
}

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quoteConfig(s string) string { return `"` + configEscapes.Replace(s) + `"` }
