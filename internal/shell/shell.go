// Package shell reads a shell command and says what it would run. It runs nothing, and looks only at files.
//
// What it cannot know, such as a program's output, it marks as unknown. A caller that keeps work takes an unknown word for
// anything, and one that refuses takes it for nothing.
package shell

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
)

// Past one of these limits the rest of a command stays unread.
const (
	maxText  = 1 << 20
	maxCode  = 256 << 10 // A syntax tree can take 250 times the size of its code.
	maxOpen  = 2000
	maxDepth = 64
	maxCalls = 2000
	maxWords = 50_000
	maxTime  = 2 * time.Second
)

// unknown stands for a part of a word that only running the command would tell. It is one of Unicode's noncharacters.
const unknown = "\uFDD0"

// isKnown reports whether all of a word is known.
func isKnown(word string) bool { return !strings.Contains(word, unknown) }

// Script is a command that has been read.
type Script struct {
	// Calls are in the order in which they would start. A wrapper such as env or sh -c is replaced by what it runs.
	Calls []Call

	// dir is where it starts.
	dir string
	// written are the targets of redirections.
	written []string
	// unreadCode is code in another language, and shell that could not be read.
	unreadCode []unreadCode
	// unreadProgramDirs are the directories in which a project's own programs run, which may do anything to their work tree.
	unreadProgramDirs []string
	// partial says that some of the shell code could not be read.
	partial bool
}

// unreadCode is text that can only be searched for words, and the directory that it runs in.
type unreadCode struct {
	text, dir string
}

// Call is one run of a program.
type Call struct {
	// Dir is absolute, unless it is not known.
	Dir string
	Env git.Env
	// Program has no directory. Args are the words after it, expanded.
	Program string
	Args    []string
	// Written are the files that redirections have written to by the time the call starts.
	Written []string
	// Doubtful marks a call that the command does not clearly ask for, such as one in a branch of a script.
	Doubtful bool
}

// Read reads a command that would start in the absolute directory dir.
func Read(text, dir string, env git.Env) Script {
	r := &reader{script: Script{dir: dir}, deadline: time.Now().Add(maxTime), files: map[string]output{}}
	r.code(newScope(dir, env), text)
	return r.script
}

// Whole reports whether all of the shell code could be read.
func (s Script) Whole() bool { return !s.partial }

// Path returns the absolute path that a word of the call names, or "" if that is not known.
// Symbolic links are resolved as the system would: all but the last.
func (c Call) Path(word string) string { return resolve(c.Dir, word) }

func resolve(dir, word string) string {
	path := word
	if !filepath.IsAbs(word) {
		path = dir + "/" + word // filepath.Join would cancel a link against the .. after it.
	}
	if word == "" || !isKnown(path) {
		return ""
	}
	parent, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(parent); err == nil {
		parent = resolved
	}
	return filepath.Join(parent, name)
}

// enter returns the directory that a program is in after changing from dir to word.
func enter(dir, word string) string {
	if path := resolve(dir, word+"/"); path != "" && word != "" {
		return path
	}
	if word == "" {
		return dir
	}
	return unknown
}

func oneOf(word string, list ...string) bool { return slices.Contains(list, word) }
