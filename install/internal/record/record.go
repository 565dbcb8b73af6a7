// Package record is the stored list of where an install has written, by which a later run finds its way back after
// core.hooksPath has moved.
package record

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/shim"
)

// version is the format that this release writes. Fields may be added without a new version.
const version = 1

// Record holds only places: what is guard's in them is marked there, and nothing else is ever removed.
type Record struct {
	Version int       `json:"version"`
	Role    shim.Role `json:"role"`
	// Hooks are directories that hold shims under the names of their events.
	Hooks []string `json:"hooks,omitempty"`
	// DropIns are shims under other names, for a dispatcher to run.
	DropIns []string `json:"drop_ins,omitempty"`
	// Shared are hooks directories outside the repository. Each has a record of its own.
	Shared []string `json:"shared,omitempty"`
	// Configs are git config files that hold guard's lines.
	Configs []string `json:"configs,omitempty"`
	// Made are directories and files that guard made, and removes once they are empty.
	Made []string `json:"made,omitempty"`
	// Serves are the repositories that asked for a shared hooks directory, or the directories that a global install covers.
	Serves []string `json:"serves,omitempty"`
	// NoTemplate says that a forge made the repository without a template.
	NoTemplate bool `json:"no_template,omitempty"`
	// Settings are a harness's files that hold guard's entries, by their names.
	Settings map[string]Settings `json:"settings,omitempty"`
	// UsersServer says that the harness had an MCP server of guard's name already.
	UsersServer bool `json:"users_server,omitempty"`
}

// Settings is what a harness's file, once it holds guard's entries, no longer shows of how it was.
type Settings struct {
	// Made says that there was no such file.
	Made bool `json:"made,omitempty"`
	// Empties holds the text of the objects and arrays that were empty, by their paths.
	Empties map[string]string `json:"empties,omitempty"`
}

// Empty reports whether nothing is installed.
func (r Record) Empty() bool {
	return len(r.Hooks)+len(r.DropIns)+len(r.Shared)+len(r.Configs)+len(r.Settings) == 0
}

func (r Record) withPaths(convert func(string) string) Record {
	for _, list := range []*[]string{&r.Hooks, &r.DropIns, &r.Shared, &r.Configs, &r.Made, &r.Serves} {
		var converted []string
		for _, path := range *list {
			converted = append(converted, convert(path))
		}
		*list = slices.Compact(slices.Sorted(slices.Values(converted)))
	}
	return r
}

// Encode writes the paths that move with base relative to it: those under it, and beside a .git those of its work tree.
func (r Record) Encode(base string) (string, error) {
	moves := base
	if filepath.Base(base) == ".git" {
		moves = filepath.Dir(base)
	}
	r.Version = version
	content, err := json.MarshalIndent(r.withPaths(func(path string) string {
		if relative, err := filepath.Rel(base, path); err == nil && fspath.Within(path, moves) {
			return relative
		}
		return path
	}), "", "  ")
	return string(content) + "\n", err
}

// Decode reads a damaged record as none, so that installing again mends it.
func Decode(content, base string) (Record, error) {
	var r Record
	if malformed := json.Unmarshal([]byte(content), &r); malformed != nil {
		r = Record{Version: r.Version}
	}
	if r.Version > version {
		return Record{}, fmt.Errorf("it holds format %d, and this release of guard knows only %d", r.Version, version)
	}
	return r.withPaths(func(path string) string { return fspath.Abs(base, path) }), nil
}
