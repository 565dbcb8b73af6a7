// Package lease is both ends of the lease: the evidence in a clone, and how a server is told of it.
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
	// OptionPrefix starts the push option that names a lease.
	OptionPrefix = "guard.lease="
	noticePrefix = string(proof.Reserved) + "lease/"
	// MostNotices is how many notices one push may hold. They fit on any command line.
	MostNotices = 500
)

// Option returns the push option that names the tip which an update replaces.
func Option(u proof.Update) string { return fmt.Sprintf("%s%s:%s", OptionPrefix, u.Ref, u.Old) }

// ParseOptions returns the tips that push options name, by ref. Options that are not guard's are passed over.
func ParseOptions(options []string) (map[proof.RefName][]proof.ID, error) {
	named := map[proof.RefName][]proof.ID{}
	for _, option := range options {
		value, isLease := strings.CutPrefix(option, OptionPrefix)
		if !isLease {
			continue
		}
		name, tip, _ := strings.Cut(value, ":")
		ref, refErr := input.RefName(name)
		id, _ := proof.ParseID(tip)
		if refErr != nil || !strings.HasPrefix(name, "refs/") || id == "" {
			return nil, fmt.Errorf("the lease %.120q is not a full ref name, a colon and a whole object id", value)
		}
		named[ref] = append(named[ref], id)
	}
	return named, nil
}

// notice returns the deletion that tells a server of a lease on one update.
func notice(u proof.Update) proof.Update {
	return proof.Update{Ref: proof.RefName(fmt.Sprintf("%s%s/%s/%s", noticePrefix, u.Old, u.New, u.Ref))}
}

// ParseNotice returns the update that a notice is about, if the line is a notice.
func ParseNotice(line proof.Update) (proof.Update, bool) {
	rest, found := strings.CutPrefix(string(line.Ref), noticePrefix)
	parts := strings.SplitN(rest, "/", 3)
	if !found || len(parts) != 3 || line.Old != "" || !line.Deletes() {
		return proof.Update{}, false
	}
	u, err := input.Update(parts[0], parts[1], parts[2])
	return u, err == nil && u.Old != "" && !u.Deletes()
}
