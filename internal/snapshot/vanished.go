package snapshot

import (
	"context"
	"maps"
	"slices"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// This file tells work that has vanished from work that has only moved on. It decides whether anybody is told, and never
// what is kept. So where git cannot answer, the work counts as vanished.

// searchDepth is how many commits are looked through for a content.
const searchDepth = 200

// comparison holds the last look against the new one.
type comparison struct {
	*look
	// committed are the paths that have gone into a commit or a stash in between.
	committed func() map[string]proof.ID
}

// findLoss returns one loss, or none.
func (l *look) findLoss(ctx context.Context) []Loss {
	if l.last.Snapshot.ID == "" {
		return nil
	}
	c := comparison{l, sync.OnceValue(func() map[string]proof.ID { return l.committedSince(ctx) })}
	loss := Loss{After: l.last.Snapshot.ID, Clone: Path(l.at.CommonDir), Found: l.now.UTC(), Trees: c.vanishedFiles(ctx), Tips: c.vanishedTips(ctx)}
	if loss.Empty() {
		return nil
	}
	return []Loss{loss}
}

func (c comparison) vanishedFiles(ctx context.Context) []Tree {
	if !c.changed() {
		return nil
	}
	var trees []Tree
	for _, last := range c.last.Snapshot.Trees {
		trees = append(trees, c.leftBehind(last, c.new.Snapshot.tree(last.Path)))
	}
	trees = withoutBlobs(trees, blobsOf(c.new.Snapshot.Trees))
	for i := range trees {
		// A command may edit a file and commit it, and git may convert what it commits.
		taken := func(path Path) bool {
			_, committed := c.committed()[string(path)]
			return committed && c.new.Snapshot.tree(trees[i].Path).Head != ""
		}
		trees[i].Files = slices.DeleteFunc(trees[i].Files, func(f File) bool { return taken(f.Path) })
		trees[i].Skipped = slices.DeleteFunc(trees[i].Skipped, func(s Skipped) bool { return taken(s.Path) })
	}
	return withoutBlobs(trees, c.inGit(ctx, slices.Collect(maps.Keys(blobsOf(trees)))))
}

// leftBehind returns the versions of the paths that are now missing, empty or clean.
func (c comparison) leftBehind(last, now Tree) Tree {
	before, after := versionsOf(last), versionsOf(now)
	skipped := map[Path]bool{}
	for _, s := range now.Skipped {
		skipped[s.Path] = true
	}
	left := Tree{Path: last.Path, Head: last.Head, Branch: last.Branch}
	for _, file := range last.Files {
		absolute, was, is := last.Absolute(file.Path), before[file.Path], after[file.Path]
		var gone bool
		switch present := git.StampOf(absolute).Size > 0; {
		case file.Size == 0, file.Place == Replaced, file.Place.conflict(), skipped[file.Path]:
		case file.Place == Staged:
			// If the index had what the work tree had, that one tells the story.
			gone = is.staged.Blob == "" && is.disk.Size == 0 && was.disk.Blob != file.Blob && !c.holds(absolute, file)
		case file.Place == Ignored, now.MoreSkipped > 0 && is.disk.Blob == "" && file.Place == Untracked:
			gone = !present
		case is.disk.Blob != "":
			gone = is.disk.Size == 0 || is.disk.Blob == was.staged.Blob
		default:
			gone = !c.holds(absolute, file)
		}
		if gone {
			left.Files = append(left.Files, file)
		}
	}
	for _, s := range last.Skipped {
		clean := s.Place != Ignored && s.Place != Untracked && now.MoreSkipped == 0 && !skipped[s.Path] && after[s.Path] == (versions{})
		if s.Why != Repository && s.Place.OnDisk() && (clean || git.StampOf(last.Absolute(s.Path)).Size == 0) {
			left.Skipped = append(left.Skipped, s)
		}
	}
	return left
}

type versions struct{ disk, staged File }

func versionsOf(tree Tree) map[Path]versions {
	byPath := make(map[Path]versions, len(tree.Files))
	for _, file := range tree.Files {
		v := byPath[file.Path]
		if file.Place == Staged {
			v.staged = file
		} else if file.Place.OnDisk() {
			v.disk = file
		}
		byPath[file.Path] = v
	}
	return byPath
}

// committedSince goes by the reflogs. A commit that was only fetched and checked out has taken in nothing of the user's.
func (l *look) committedSince(ctx context.Context) map[string]proof.ID {
	if l.tips == nil {
		return nil
	}
	repo, err := l.repo()
	if err != nil {
		return nil
	}
	var made []proof.ID
	var moved []proof.RefName
	for _, t := range without(l.tips.new.Tips, l.tips.last.Tips) {
		if t.name() == git.Stash {
			made = append(made, t.ID)
		} else if t.name().Kind() != proof.Tag {
			moved = append(moved, t.name())
		}
	}
	before := idsOf(l.tips.last.Tips)
	logs, _ := repo.Reflogs(ctx, moved)
	for _, log := range logs {
		since := len(log)
		for since > 0 && !slices.Contains(before, log[since-1].New) {
			since--
		}
		made = append(made, log[since:].Made()...)
	}
	changed, _ := repo.Changed(ctx, made, before, searchDepth)
	return changed
}

// inGit returns those of the blobs that a HEAD, a branch or a stash has, or had a little earlier.
func (l *look) inGit(ctx context.Context, blobs []proof.ID) map[proof.ID]bool {
	if len(blobs) == 0 || l.gone() {
		return nil
	}
	repo, err := l.repo()
	if err != nil {
		return nil
	}
	list, _ := readJSON[tipList](l.dir, tipsFile)
	if l.tips != nil {
		list = l.tips.new
	}
	roots := l.heads()
	for _, t := range list.Tips {
		if t.name() == git.Stash {
			roots = append(roots, t.ID+"^2", t.ID+"^3") // What was staged, and what was untracked.
		}
		if t.name().Kind() != proof.Tag {
			roots = append(roots, t.ID)
		}
	}
	held, _ := repo.Holding(ctx, blobs, roots, searchDepth)
	return held
}
