package snapshot

import (
	"slices"
	"time"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/proof"
)

// This file stores what has vanished, and works out who has yet to hear of it.

// Loss is work that was there at one look at a clone, and nowhere at the next.
type Loss struct {
	// After is the snapshot that has the files.
	After ID        `json:"after"`
	Clone Path      `json:"clone"`
	Found time.Time `json:"found"`
	// Trees hold the versions that have vanished, and under Skipped those that had not been kept.
	Trees []Tree    `json:"work_trees,omitempty"`
	Tips  []LostTip `json:"tips,omitempty"`
}

// LostTip is a value that a ref, a stash or a detached HEAD had.
type LostTip struct {
	Ref Path     `json:"ref"`
	ID  proof.ID `json:"id"`
	// Moved says that the name is still in use, and Discarded that git no longer has the commit.
	Moved     bool `json:"moved,omitempty"`
	Discarded bool `json:"discarded,omitempty"`
}

// Listener is one session of an agent.
type Listener struct {
	Session string
	// Since is set after a tool has run, to when it began. Another session's hook may have been the first to see what
	// the tool did, so the listener also hears of what has vanished since then, in the work trees that the tool could reach.
	Since time.Time
}

// recentLoss says who has heard of a loss.
type recentLoss struct {
	After ID        `json:"after"`
	Found time.Time `json:"found"`
	Told  []string  `json:"told,omitempty"`
}

const maxRecent = 16

// byCommand stands for whoever recovers the work before any hook has told of it.
const byCommand = "-"

func (d cloneDir) losses(after ID) ([]Loss, error) {
	losses, err := readJSON[[]Loss](d, string(after)+lossesExt)
	return losses, unlessAbsent(err)
}

func (l *look) storeLoss(loss Loss) error {
	earlier, _ := l.dir.losses(loss.After) // What is damaged cannot be told any more.
	size, err := putJSON(l.dir, string(loss.After)+lossesExt, append(earlier, loss))
	if err != nil {
		return err
	}
	l.added += size
	recent := recentLoss{After: loss.After, Found: loss.Found}
	if l.request.purpose == forRecovery {
		recent.Told = []string{byCommand}
	}
	l.new.Recent = append(slices.Clone(l.new.Recent[max(len(l.new.Recent)-maxRecent+1, 0):]), recent)
	return nil
}

// tell returns the losses that the listener is to hear of, and notes that it has.
func (l *look) tell() (losses []Loss, noted bool) {
	session, since := l.request.Listener.Session, l.request.Listener.Since
	for i, recent := range l.new.Recent {
		first := len(recent.Told) == 0
		during := !since.IsZero() && recent.Found.After(since) && !slices.Contains(recent.Told, byCommand)
		if session == "" || slices.Contains(recent.Told, session) || !first && !during {
			continue
		}
		l.new.Recent[i].Told = append(l.new.Recent[i].Told, session)
		noted = true
		stored, _ := l.dir.losses(recent.After) // It may have expired.
		for _, loss := range stored {
			if loss.Found.Equal(recent.Found) && (first || l.mayHaveCaused(loss)) {
				losses = append(losses, loss)
			}
		}
	}
	return losses, noted
}

func (l *look) mayHaveCaused(loss Loss) bool {
	return len(l.request.Paths) > 0 && len(loss.Tips) > 0 || slices.ContainsFunc(loss.Trees, func(tree Tree) bool {
		return slices.ContainsFunc(l.request.Paths, func(path string) bool {
			return fspath.Within(path, string(tree.Path)) || fspath.Within(string(tree.Path), path)
		})
	})
}

// Except returns the loss without the files whose content a snapshot has, as one of another clone may after a move.
func (loss Loss) Except(s Snapshot) Loss {
	loss.Trees = withoutBlobs(loss.Trees, blobsOf(s.Trees))
	return loss
}

// Empty reports whether nothing is lost.
func (loss Loss) Empty() bool { return len(loss.Trees) == 0 && len(loss.Tips) == 0 }

// withoutBlobs drops the trees that have nothing left to tell of. An ignored file that was too large is most likely a
// build's, and worth a word only beside others.
func withoutBlobs(trees []Tree, blobs map[proof.ID]bool) (left []Tree) {
	for _, tree := range trees {
		tree.Files = slices.DeleteFunc(slices.Clone(tree.Files), func(f File) bool { return blobs[f.Blob] })
		if len(tree.Files) > 0 || slices.ContainsFunc(tree.Skipped, func(s Skipped) bool { return s.Place != Ignored }) {
			left = append(left, tree)
		}
	}
	return left
}
