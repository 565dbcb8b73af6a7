package keep

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/proof"
)

// filter lets through the few tips that a search may need, of the hundreds of thousands that can be kept.
type filter struct {
	typed string
	// bases are the last parts of refs' names. A ref shares that with each of its spellings, and with its archive.
	bases []string
	// prefix is the start of an id, or empty.
	prefix string
}

func filterFor(refOrID string) filter {
	f := filter{typed: refOrID, bases: []string{path.Base(refOrID)}}
	if prefix := strings.ToLower(refOrID); len(prefix) >= minAbbrev && strings.Trim(prefix, "0123456789abcdef") == "" {
		f.prefix = prefix
	}
	return f
}

func (f filter) passes(tip Tip) bool { return f.passesName(tip.Ref) || f.passesID(tip.ID) }

func (f filter) passesName(name proof.RefName) bool {
	return slices.Contains(f.bases, path.Base(string(name)))
}

func (f filter) passesID(id proof.ID) bool {
	return f.prefix != "" && strings.HasPrefix(string(id), f.prefix)
}

// mayPass reports whether some text of a wrapper may name a tip that passes.
func (f filter) mayPass(text []byte) bool {
	return f.prefix != "" && bytes.Contains(text, []byte(f.prefix)) ||
		slices.ContainsFunc(f.bases, func(base string) bool { return bytes.Contains(text, []byte(base)) })
}

func (f filter) search() audit.Search { return audit.Search{RefEnds: f.bases, IDStart: f.prefix} }
