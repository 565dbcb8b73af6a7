// Package lease tells a server of a lease, stores it there, and pushes under one.
//
// git sends the same bytes for --force and --force-with-lease, so a lease must be said. A script says it in a push
// option. A hook cannot add one, so pre-push says it in a push of its own: the deletion of a ref that does not exist,
// which changes nothing on any server and whose name a guarded one reads.
package lease

import (
	"fmt"
	"strings"

	"guard.example/guard/internal/input"
	"guard.example/guard/proof"
)

const (
	// optionPrefix starts the push option that names a lease.
	optionPrefix = "guard.lease="
	noticePrefix = string(proof.Reserved) + "lease/"
	// maxNotices is how many notices one push may hold. They fit on any command line.
	maxNotices = 500
)

// Option returns the push option that names the tip which an update replaces.
func Option(u proof.Update) string { return fmt.Sprintf("%s%s:%s", optionPrefix, u.Ref, u.Old) }

// ParseOptions returns the tips that push options name, by ref. Options that are not guard's are passed over.
func ParseOptions(options []string) (map[proof.RefName][]proof.ID, error) {
	named := map[proof.RefName][]proof.ID{}
	for _, option := range options {
		value, isLease := strings.CutPrefix(option, optionPrefix)
		if !isLease {
			continue
		}
		name, tip, _ := strings.Cut(value, ":")
		id, _ := proof.ParseID(tip)
		if input.CheckRefName(name) != nil || !strings.HasPrefix(name, "refs/") || id == "" {
			return nil, fmt.Errorf("the lease %.120q is not a full ref name, a colon and a whole object id", value)
		}
		named[proof.RefName(name)] = append(named[proof.RefName(name)], id)
	}
	return named, nil
}

// notice returns the deletion that tells a server of a lease on one update.
func notice(u proof.Update) proof.Update {
	return proof.Update{Ref: proof.RefName(fmt.Sprintf("%s%s/%s/%s", noticePrefix, u.Old, u.New, u.Ref))}
}

// ParseNotices returns the updates that a push tells of, if it is nothing but notices.
func ParseNotices(push []proof.Update) (leased []proof.Update) {
	for _, line := range push {
		rest, found := strings.CutPrefix(string(line.Ref), noticePrefix)
		parts := strings.SplitN(rest, "/", 3)
		if !found || len(parts) != 3 || line.Old != "" || !line.Deletes() || len(push) > maxNotices {
			return nil
		}
		u, err := input.Update(parts[0], parts[1], parts[2])
		if err != nil || u.Old == "" || u.Deletes() {
			return nil
		}
		leased = append(leased, u)
	}
	return leased
}
