package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// namedRefs finds the refs that people mean. A symbolic ref means the one that it leads to.
func namedRefs(ctx context.Context, repo *git.Repo, names []string) ([]proof.Ref, error) {
	var head proof.RefName
	var err error
	if slices.Contains(names, string(git.Head)) {
		if head, err = repo.SymbolicRef(ctx, git.Head); err != nil {
			return nil, err
		}
	}
	wanted := []proof.RefName{head}
	for _, name := range names {
		wanted = append(wanted, git.Spellings(unescaped(name))...)
	}
	byName, err := repo.Resolve(ctx, slices.DeleteFunc(wanted, func(name proof.RefName) bool {
		return !strings.HasPrefix(string(name), "refs/") || strings.ContainsRune(string(name), 0)
	})...)
	if err != nil {
		return nil, err
	}
	byName[git.Head] = byName[head]
	var refs []proof.Ref
	for _, name := range names {
		spellings := git.Spellings(unescaped(name))
		i := slices.IndexFunc(spellings, func(spelling proof.RefName) bool { return byName[spelling].ID != "" })
		if i < 0 {
			return nil, action.Usage.Fail("there is no ref " + text.Escape(name))
		}
		ref := byName[spellings[i]]
		refs = append(refs, proof.Ref{Name: cmp.Or(ref.Target, ref.Name), ID: ref.ID})
	}
	return refs, nil
}

// unescaped lets a name that is not UTF-8 be typed as guard prints it.
func unescaped(typed string) string {
	var name proof.RefName
	_ = name.UnmarshalText([]byte(typed)) // It takes any text.
	return string(name)
}

// remotes completes the name of a remote.
func (s *session) remotes(ctx context.Context, _ []string) []string {
	config, _ := s.Git.ReadConfig(ctx) // A completion has no way to complain.
	return config.Remotes()
}

// refs completes the short names of the refs of some kinds.
func (s *session) refs(kinds ...proof.Kind) action.Completer {
	return func(ctx context.Context, _ []string) (names []string) {
		var prefixes []string
		for _, kind := range kinds {
			prefixes = append(prefixes, string(kind))
		}
		refs, _ := s.Git.Refs(ctx, prefixes...) // A completion has no way to complain.
		for _, ref := range refs {
			names = append(names, shortName(ref.Name))
		}
		return names
	}
}

// shortName is the name by which people know a ref, and by which the commands find it again.
func shortName(name proof.RefName) string {
	if name.Kind() == proof.Branch {
		return name.Short()
	}
	return strings.TrimPrefix(string(name), "refs/")
}

// idCell shows an id, abbreviated on a terminal.
func idCell(id proof.ID) action.Cell { return action.Abbreviated(id.Short(), string(id)) }

const shortTime = "Jan 02 15:04"
