package git

import (
	"context"
	"fmt"
	"strings"

	"guard.example/guard/proof"
)

// Head is the name of the ref that is checked out, or on a server of the default branch.
const Head proof.RefName = "HEAD"

// Stash is the ref whose reflog lists the stashes.
const Stash proof.RefName = "refs/stash"

// Refs lists the refs under the given prefixes, or all refs under refs/. A dangling symbolic ref is left out.
func (g Git) Refs(ctx context.Context, prefixes ...string) ([]proof.Ref, error) {
	out, err := g.forEachRef(ctx, refFormat, prefixes)
	if err != nil {
		return nil, err
	}
	return parseRefs(out)
}

// RefsAndHead is Refs, and then the HEAD of a namespace or of the repository, with its target and no id.
func (g Git) RefsAndHead(ctx context.Context, namespace string, prefixes ...string) ([]proof.Ref, error) {
	// git marks the ref that HEAD leads to. If that is listed, no second git is needed.
	out, err := g.forEachRef(ctx, "%(HEAD)"+refFormat, prefixes)
	head := proof.Ref{Name: proof.RefName(namespace) + Head}
	var unmarked strings.Builder
	for line := range strings.Lines(out) {
		unmarked.WriteString(line[1:])
		if line[0] == '*' && namespace == "" {
			_, rest, _ := strings.Cut(line, " ")
			name, _, _ := strings.Cut(rest, " ")
			head.Target = proof.RefName(name)
		}
	}
	if head.Target == "" && err == nil {
		head.Target, err = g.SymbolicRef(ctx, head.Name)
	}
	if err != nil {
		return nil, err
	}
	refs, err := parseRefs(unmarked.String())
	return append(refs, head), err
}

// No field of refFormat makes git read an object, so a ref whose object is missing is listed like any other.
const refFormat = "%(objectname) %(refname) %(symref)"

func (g Git) forEachRef(ctx context.Context, format string, prefixes []string) (string, error) {
	return g.Run(ctx, append([]string{"for-each-ref", "--format=" + format, "--"}, prefixes...)...)
}

func parseRefs(out string) ([]proof.Ref, error) {
	var refs []proof.Ref
	for line := range strings.Lines(out) {
		value, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, target, _ := strings.Cut(rest, " ")
		id, err := proof.ParseID(value)
		if err != nil || name == "" {
			return nil, fmt.Errorf("git for-each-ref printed %.80q", line)
		}
		refs = append(refs, proof.Ref{Name: proof.RefName(name), ID: id, Target: proof.RefName(target)})
	}
	return refs, nil
}

// HasMoreRefs reports whether the repository is seen to have more than so many branches, tags and tracking refs, or
// far more of any kind.
func (r *Repo) HasMoreRefs(ctx context.Context, than int) bool {
	if !r.Reftable() {
		return refFiles(r.RefsDir()).hasMore(than)
	}
	// for-each-ref would read them all before it printed one.
	process, err := r.Start(ctx, "rev-parse", "--branches", "--tags", "--remotes")
	if err != nil {
		return false
	}
	defer process.Close()
	for read := 0; read <= than && err == nil; read++ {
		_, err = process.Stdout.ReadSlice('\n')
	}
	return err == nil
}

// maxPatterns is how many names are worth passing to git, which matches every ref against each of them.
const maxPatterns = 32

// Resolve looks up refs by their exact full names. The result lacks those that do not exist, and may hold others.
func (g Git) Resolve(ctx context.Context, names ...proof.RefName) (map[proof.RefName]proof.Ref, error) {
	if len(names) == 0 {
		return map[proof.RefName]proof.Ref{}, nil
	}
	var prefixes []string
	if len(names) <= maxPatterns {
		for _, name := range names {
			prefixes = append(prefixes, string(name))
		}
	}
	refs, err := g.Refs(ctx, prefixes...)
	return ByName(refs), err
}

// ByName indexes refs by their names.
func ByName(refs []proof.Ref) map[proof.RefName]proof.Ref {
	byName := make(map[proof.RefName]proof.Ref, len(refs))
	for _, ref := range refs {
		byName[ref.Name] = ref
	}
	return byName
}

// BranchesHolding returns the branches that reach a commit.
func (g Git) BranchesHolding(ctx context.Context, commit proof.ID) (names []proof.RefName, _ error) {
	out, err := g.Run(ctx, "for-each-ref", "--format=%(refname)", "--contains", string(commit), string(proof.Branch))
	for line := range strings.Lines(out) {
		names = append(names, proof.RefName(strings.TrimSuffix(line, "\n")))
	}
	return names, err
}

// SymbolicRef returns the ref that name leads to, whether or not that exists, or "" if name is not symbolic.
func (g Git) SymbolicRef(ctx context.Context, name proof.RefName) (proof.RefName, error) {
	out, err := g.query(ctx, "symbolic-ref", "--quiet", string(name))
	return proof.RefName(out), err
}

// RevParse returns what the revision in the last argument stands for, or "" if there is no such thing.
func (g Git) RevParse(ctx context.Context, args ...string) (string, error) {
	return g.query(ctx, append([]string{"rev-parse", "--quiet", "--verify"}, args...)...)
}

// query runs a command whose exit status 1 means "none".
func (g Git) query(ctx context.Context, args ...string) (string, error) {
	out, err := g.Run(ctx, args...)
	if ExitedWith(err, 1) {
		return "", nil
	}
	return out, err
}

// UpdateRefs applies the updates as one transaction. It fails unless every ref is at its old value.
func (g Git) UpdateRefs(ctx context.Context, reason string, updates ...proof.Update) error {
	var input []byte
	for _, u := range updates {
		switch {
		case u.Old == "":
			input = fmt.Appendf(input, "create %s\x00%s\x00", u.Ref, u.New)
		case u.Deletes():
			input = fmt.Appendf(input, "delete %s\x00%s\x00", u.Ref, u.Old)
		default:
			input = fmt.Appendf(input, "update %s\x00%s\x00%s\x00", u.Ref, u.New, u.Old)
		}
	}
	// Without start and commit, git would apply whatever part of the input it had when guard was killed.
	input = fmt.Appendf(nil, "start\x00%scommit\x00", input)
	_, err := g.Feed(ctx, input, "update-ref", "--no-deref", "-m", reason, "-z", "--stdin")
	if err == nil {
		return nil
	}
	words := err.Error()
	for _, u := range updates {
		if strings.Contains(words, "ref '"+string(u.Ref)+"'") {
			return &RefError{err, u.Ref, strings.Contains(words, "but expected") || strings.Contains(words, "unable to resolve")}
		}
	}
	return err
}

// RefError is a transaction that failed on one of its refs.
type RefError struct {
	error
	Ref proof.RefName
	// Moved says that the ref was gone, or not at its old value.
	Moved bool
}

func (e *RefError) Unwrap() error { return e.error }

// Lines joins ids or names into git's usual input, one to a line, each after the given prefix.
func Lines[T ~string](prefix string, items []T) []byte {
	var input []byte
	for _, item := range items {
		input = append(append(append(input, prefix...), item...), '\n')
	}
	return input
}

// IDs returns the values of refs, in their order.
func IDs(refs []proof.Ref) []proof.ID {
	ids := make([]proof.ID, len(refs))
	for i, ref := range refs {
		ids[i] = ref.ID
	}
	return ids
}

// Spellings returns the refs that a name typed by a person may mean, the likeliest first.
func Spellings(name string) []proof.RefName {
	var names []proof.RefName
	for _, prefix := range [...]proof.Kind{"", proof.Branch, proof.Tag, "refs/", proof.Archive, proof.Tracking} {
		names = append(names, prefix.Ref(name))
	}
	return names
}
