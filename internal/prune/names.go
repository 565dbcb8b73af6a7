package prune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/pattern"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// PatternError is a pattern that is malformed, or a name that no branch has.
type PatternError struct{ error }

// special are the characters that make a pattern more than a name. git allows the braces in a name.
const special = `*?[\{}`

// quoteNames makes a pattern that is a branch's very name match that branch alone. Any other must be a valid pattern
// that could match more than one name.
func (p *Dropper) quoteNames(side proof.Side) ([]string, error) {
	refs, patterns := git.ByName(side.Refs), slices.Clone(p.Patterns)
	for i, word := range p.Patterns {
		var name proof.RefName
		_ = name.UnmarshalText([]byte(word)) // It takes any text, and reads a name that is not UTF-8 as guard prints it.
		ref := cmp.Or(refs[proof.Branch.Ref(string(name))], refs[name], refs["refs/"+name])
		switch {
		case ref.Name.Kind() == proof.Branch && ref.Target != "":
			return nil, fmt.Errorf("%s is a symbolic ref to %s", text.Escape(word), text.Escape(string(ref.Target)))
		case ref.Name.Kind() == proof.Branch:
			patterns[i] = pattern.Quote(string(ref.Name))
		case !strings.ContainsAny(word, special):
			return nil, p.noBranch(side, refs, word)
		}
	}
	return patterns, pattern.Validate(patterns...)
}

// noBranch says what a name that no branch has is instead, if anything.
func (p *Dropper) noBranch(side proof.Side, refs map[proof.RefName]proof.Ref, word string) error {
	missing := fmt.Sprintf("there is no branch %.200q", word)
	if p.onRemote() {
		missing += " on " + p.Gate.Remote.String()
	}
	for _, name := range git.Spellings(word) {
		switch refs[name].Name.Kind() {
		case proof.Archive:
			return errors.New(missing + ", only an archive")
		case proof.Tag:
			return errors.New(missing + ", only a tag")
		case proof.Tracking:
			for _, remote := range side.Remotes {
				if branch, found := strings.CutPrefix(name.Short(), remote+"/"); found && refs[name].Target == "" {
					return fmt.Errorf("%s; guard drop --remote %s %s drops the remote's", missing, text.Quote(remote), text.Quote(branch))
				}
			}
		}
	}
	return errors.New(missing)
}
