package receive

import (
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
	"guard.example/guard/proof"
)

// leases returns the leases of a push, from its options and from earlier notices. A lease may name a ref as the
// client did, or as it resolves.
func leases(env git.Env, store lease.Store, claimed, updates []proof.Update) (map[proof.RefName]proof.Lease, error) {
	named, err := lease.ParseOptions(pushOptions(env))
	if err != nil {
		return nil, err
	}
	found := map[proof.RefName]proof.Lease{}
	for i, u := range updates {
		if u.Old == "" || u.Deletes() {
			continue
		}
		if slices.Contains(slices.Concat(named[u.Ref], named[claimed[i].Ref]), u.Old) || store.Take(u) || store.Take(claimed[i]) {
			found[u.Ref] = proof.Lease{Named: u.Old}
		}
	}
	return found, nil
}

// pushOptions reads the environment in one pass: a push may bring thousands.
func pushOptions(env git.Env) []string {
	count, _ := strconv.Atoi(env.Value("GIT_PUSH_OPTION_COUNT"))
	var options []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		// git sets those below the count. Any other was inherited.
		if number, isOption := strings.CutPrefix(name, "GIT_PUSH_OPTION_"); isOption {
			if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < count {
				options = append(options, value)
			}
		}
	}
	return options
}
