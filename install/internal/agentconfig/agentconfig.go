// Package agentconfig knows the settings of the harnesses that run coding agents: where they are, guard's entries in
// them, and what else in them decides whether a hook runs. It turns text into text, and writes no file.
package agentconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"guard.example/guard/install/internal/jsonedit"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/harness"
)

// Settings are one user's settings of one harness.
type Settings struct {
	harness.Harness
	// Dir is the harness's directory, and HooksFile and ServerFile take guard's entries. Links are not resolved.
	Dir, HooksFile, ServerFile string

	env git.Env
}

// Find returns where the harness looks for its settings. None of them need exist.
func Find(h harness.Harness, env git.Env) (Settings, error) {
	moved := env.Value(h.HomeVariable) != ""
	root := cmp.Or(env.Value(h.HomeVariable), env.Value("HOME"))
	if !filepath.IsAbs(root) {
		if moved {
			return Settings{}, fmt.Errorf("cannot find the settings of %s: %s is %s, which is not an absolute path",
				h.Name, h.HomeVariable, root)
		}
		return Settings{}, fmt.Errorf("cannot find the settings of %s: HOME is not set", h.Name)
	}
	s := Settings{Harness: h, Dir: filepath.Join(root, "."+h.Name), env: env}
	if moved && !s.is(harness.Gemini) { // Gemini's variable stands for HOME, and the others for the directory itself.
		s.Dir = filepath.Clean(root)
	}
	s.HooksFile = filepath.Join(s.Dir, "settings.json")
	switch {
	case s.is(harness.Claude):
		s.ServerFile = filepath.Join(root, ".claude.json")
	case s.is(harness.Codex):
		if moved {
			s.Dir = fspath.Resolve(s.Dir) // As Codex does. The path is part of the name under which it trusts a hook.
		}
		s.HooksFile, s.ServerFile = filepath.Join(s.Dir, "hooks.json"), filepath.Join(s.Dir, "config.toml")
	default:
		s.ServerFile = s.HooksFile
	}
	return s, nil
}

func (s Settings) is(h harness.Harness) bool { return s.Name == h.Name }

// maxSize is far more than the history that Claude Code keeps beside its settings.
const maxSize = 64 << 20

// CheckFile returns why the file at path, if there is one, cannot hold settings.
func CheckFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, err := os.Readlink(path); err == nil {
			return fmt.Errorf("it is a link to %s, which does not exist", target)
		}
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	}
	return nil
}

// read returns the text of a settings file. A missing one is empty.
func read(path string) (string, error) {
	if err := CheckFile(path); err != nil {
		return "", err
	}
	f, err := fsplan.Read(fspath.Resolve(path))
	return f.Data, err
}

func checkEncoding(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("it is UTF-16, or no text at all; save it as UTF-8")
	}
	return nil
}

// parseJSON accepts only what the harness does: hooks in a file that it cannot read would never run.
func (s Settings) parseJSON(text string) (*jsonedit.Document, error) {
	if err := checkEncoding(text); err != nil {
		return nil, err
	}
	if s.is(harness.Codex) && !utf8.ValidString(text) { // JavaScript reads past such bytes, and Rust does not.
		return nil, errors.New("it is not UTF-8; save it as that")
	}
	return jsonedit.Parse(text, s.AllowsComments)
}

// File is the text of a settings file, and what it takes to put it back.
type File struct {
	Text    string
	Empties jsonedit.Empties
}

func (s Settings) editJSON(f File, edit func(*jsonedit.Document) error) (File, error) {
	d, err := s.parseJSON(f.Text)
	if err != nil {
		return f, err
	}
	maps.Copy(d.Empties, f.Empties)
	err = edit(d)
	return File{Text: d.Text(), Empties: d.Empties}, err
}

// UnreadableError is a settings file that guard can neither read nor edit.
type UnreadableError struct {
	Path  string
	Cause error
}

func (e *UnreadableError) Error() string { return "cannot use " + e.Path + ": " + e.Cause.Error() }

// Unreadable names the file that an error is about, unless the error is nil.
func Unreadable(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return &UnreadableError{Path: path, Cause: cause}
}

// decode reads a file of either format into a struct. A missing file sets nothing.
func (s Settings) decode(path string, into any) error {
	text, err := read(path)
	if err != nil {
		return Unreadable(path, err)
	}
	if isTOML(path) {
		return Unreadable(path, decodeTOML(text, into))
	}
	d, err := s.parseJSON(text)
	if err == nil {
		err = d.Decode(nil, into)
	}
	return Unreadable(path, err)
}

func isTOML(path string) bool { return filepath.Ext(path) == ".toml" }
