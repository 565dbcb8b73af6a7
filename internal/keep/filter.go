package keep

import (
	"path"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// filter lets through the few tips that a search may need, of the hundreds of thousands that can be kept.
type filter struct {
	// bases are the last parts of refs' names. A ref shares that with each of its spellings, and with its archive.
	bases []string
	// prefix is the start of an id, or empty.
	prefix string
}

func filterFor(refOrID string) filter {
	f := filter{bases: []string{path.Base(refOrID)}}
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

// words returns text of which each record with such a tip holds some, if its ref is under refs/.
func (f filter) words() (words []string) {
	for _, base := range f.bases {
		if plain := plainStart(base); plain == base {
			words = append(words, "/"+base+`"`)
		} else {
			words = append(words, "/"+plain)
		}
	}
	if f.prefix != "" {
		words = append(words, `"`+f.prefix)
	}
	return words
}

// plainStart returns the start of a name that JSON writes as it is.
func plainStart(name string) string {
	if end := strings.IndexFunc(name, func(r rune) bool { return r > '~' || r == '"' }); end >= 0 {
		return name[:end]
	}
	return name
}

func everyTip(Tip) bool { return true }
