package install

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

const (
	recordFile = "install.json"
	// recordVersion is the format that this release writes. Fields may be added without a new version.
	recordVersion = 1
)

// record says where an install has written, so that a later run finds its way back after core.hooksPath has moved.
// It holds only places: what is guard's in them is marked there, and nothing else is ever removed.
type record struct {
	Version int  `json:"version"`
	Role    role `json:"role"`
	// Hooks are folders that hold shims under the names of their events.
	Hooks []string `json:"hooks,omitempty"`
	// DropIns are shims under other names, for a dispatcher to run.
	DropIns []string `json:"drop_ins,omitempty"`
	// Shared are hooks folders outside the repository. Each has a record of its own.
	Shared []string `json:"shared,omitempty"`
	// Configs are git config files that hold guard's lines.
	Configs []string `json:"configs,omitempty"`
	// Made are folders and files that guard made, and removes once they are empty.
	Made []string `json:"made,omitempty"`
	// Serves are the repositories that asked for a shared hooks folder, or the folders that a global install covers.
	Serves []string `json:"serves,omitempty"`
	// NoTemplate says that a forge made the repository without a template.
	NoTemplate bool `json:"no_template,omitempty"`
}

func (r record) empty() bool { return len(r.Hooks)+len(r.DropIns)+len(r.Shared)+len(r.Configs) == 0 }

func (r record) withPaths(convert func(string) string) record {
	for _, list := range []*[]string{&r.Hooks, &r.DropIns, &r.Shared, &r.Configs, &r.Made, &r.Serves} {
		var converted []string
		for _, path := range *list {
			converted = with(converted, convert(path))
		}
		*list = converted
	}
	return r
}

// encode writes the paths that move with base relative to it: those under it, and beside a .git those of its work tree.
func (r record) encode(base string) (string, error) {
	moves := base
	if filepath.Base(base) == ".git" {
		moves = filepath.Dir(base)
	}
	r.Version = recordVersion
	content, err := json.MarshalIndent(r.withPaths(func(path string) string {
		if relative, err := filepath.Rel(base, path); err == nil && within(path, moves) {
			return relative
		}
		return path
	}), "", "  ")
	return string(content) + "\n", err
}

// decodeRecord reads a damaged record as none, so that installing again mends it.
func decodeRecord(content, base string) (record, error) {
	var r record
	if malformed := json.Unmarshal([]byte(content), &r); malformed != nil {
		r = record{Version: r.Version}
	}
	if r.Version > recordVersion {
		return record{}, fmt.Errorf("it holds format %d, and this release of guard knows only %d", r.Version, recordVersion)
	}
	return r.withPaths(func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}), nil
}
