package testrepos

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/proof"
)

// Decode reads the JSON that a program printed.
func Decode[T any](r *Repo, output string) (value T) {
	r.T.Helper()
	if err := json.Unmarshal([]byte(output), &value); err != nil {
		r.T.Fatalf("%v in:\n%s", err, output)
	}
	return value
}

// Records returns the log's records of one ref, the newest first.
func (r *Repo) Records(ref proof.RefName) []audit.Record {
	r.T.Helper()
	return Decode[struct{ Records []audit.Record }](r, r.Guard("log", "--json", string(ref))).Records
}

// Logged fails the test unless the log of a ref reads as given, the oldest first. Each entry is a proof, or "refused".
func (r *Repo) Logged(ref proof.RefName, want ...proof.Proof) {
	r.T.Helper()
	var got []proof.Proof
	for _, record := range r.Records(ref) {
		got = append([]proof.Proof{*cmp.Or(record.Proof, new(proof.Proof("refused")))}, got...)
	}
	if !slices.Equal(got, want) {
		r.T.Fatalf("the log of %s reads %v, want %v", ref, got, want)
	}
}

// Applied fails the test unless a ref's records match a regular expression. They read as yes, no and unknown, the
// oldest first, with spaces between them.
func (r *Repo) Applied(ref, want string) {
	r.T.Helper()
	var got []string
	for _, record := range slices.Backward(r.Records(proof.RefName(ref))) {
		word := "unknown"
		if record.Applied != nil {
			word = map[bool]string{true: "yes", false: "no"}[*record.Applied]
		}
		got = append(got, word)
	}
	if !regexp.MustCompile("^(" + want + ")$").MatchString(strings.Join(got, " ")) {
		r.T.Errorf("in %s, the changes of %s were applied: %v, want %s", r.Dir, ref, got, want)
	}
}

// Restores fails the test unless a tip can be restored whole after a pruning gc, in a repository that fsck finds clean.
func (r *Repo) Restores(tip proof.ID) {
	r.T.Helper()
	name := "back-" + tip.Short()
	r.Sh(fmt.Sprintf("git gc -q --prune=now; guard restore %s --as %s; git fsck --no-dangling --no-progress", tip, name))
	if got := r.Tip(name); got != tip {
		r.T.Fatalf("restored %s, want %s", got, tip)
	}
}
