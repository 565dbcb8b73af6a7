package keep

import (
	"fmt"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Tip is a value that a ref had. As JSON it travels from a server to its clients.
type Tip struct {
	ID proof.ID `json:"id"`
	// Ref is empty if neither the wrapper nor the log names it.
	Ref proof.RefName `json:"ref"`
	// Remote is set if the ref was a remote's. It holds no credentials.
	Remote string `json:"remote,omitempty"`
	// Earlier says that the ref had moved on, and only its reflog held the tip.
	Earlier bool `json:"earlier,omitempty"`
	// Stays says that the ref is not changing, and is kept only in case it does. That is not stored.
	Stays bool `json:"-"`
	// IsCommit says that the caller has just found it to be a commit, so git need not be asked. That is not stored.
	IsCommit bool `json:"-"`
}

// NonRef says in words what the tip was kept from, unless that was a ref which can be made again. Then it returns "".
func (t Tip) NonRef() string {
	tree, own := git.SplitWorkTreeRef(t.Ref)
	switch {
	case t.Ref == git.Stash:
		return "a stash"
	case strings.HasPrefix(string(t.Ref), "refs/"):
		return ""
	case tree != "":
		return fmt.Sprintf("%s of the work tree %s", own, tree)
	case own == git.Head:
		return "a detached HEAD"
	}
	return string(own)
}

// Source is a tip that can be restored, and what holds it: a wrapper or an archive.
type Source struct {
	Tip
	Wrapper proof.ID      `json:"-"`
	Archive proof.RefName `json:"archive,omitempty"`
	// Time is when the tip was kept. git does not record when an archive was made, so there it is the tip's own date.
	Time time.Time `json:"time"`

	// onlyLogged says that its wrapper has expired.
	onlyLogged bool
}

// subject starts the message of every wrapper. Those of the first release have no more than that.
const subject = "Kept by guard\n"

// The second field of a line in a wrapper's message.
const lastTip, earlierTip = "last", "earlier"

// message names the tips, one to a line. Tabs part the fields, since a ref's name may hold any byte but a control
// character.
func message(tips []Tip) []byte {
	lines := []byte(subject + "\n")
	for _, tip := range tips {
		which := lastTip
		if tip.Earlier {
			which = earlierTip
		}
		lines = fmt.Appendf(lines, "%s\t%s\t%s", tip.ID, which, tip.Ref)
		if tip.Remote != "" {
			lines = fmt.Appendf(lines, "\t%s", text.Escape(tip.Remote))
		}
		lines = append(lines, '\n')
	}
	return lines
}

// parseTip reads one line of a message.
func parseTip(line string) (Tip, bool) {
	value, rest, _ := strings.Cut(line, "\t")
	which, rest, hasRef := strings.Cut(rest, "\t")
	ref, rest, _ := strings.Cut(rest, "\t")
	remote, _, _ := strings.Cut(rest, "\t")
	id, _ := proof.ParseID(value)
	return Tip{ID: id, Earlier: which == earlierTip, Ref: proof.RefName(ref), Remote: remote}, id != "" && hasRef
}
