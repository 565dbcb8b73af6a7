package snapshot

import (
	"context"
	"maps"
	"slices"
	"sync"

	"guard.example/guard/internal/fspath"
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
	// made and saved are those of the activity in between, asked for once at most.
	made, saved func() map[string]proof.ID
}

// findLoss returns what has vanished since the last look, which may be nothing.
func (l *look) findLoss(ctx context.Context) Loss {
	if l.last.Snapshot.ID == "" {
		return Loss{}
	}
	since := sync.OnceValue(func() activity { return l.activity(ctx) })
	c := comparison{
		look:  l,
		made:  sync.OnceValue(func() map[string]proof.ID { return since().made(ctx) }),
		saved: sync.OnceValue(func() map[string]proof.ID { return since().saved(ctx) }),
	}
	return Loss{
		After: l.last.Snapshot.ID, Clone: Path(l.at.CommonDir), Found: l.now.UTC(),
		Trees: c.vanishedFiles(ctx), Tips: c.vanishedTips(ctx),
	}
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
	if len(trees) == 0 {
		return nil
	}
	named := destinationsAmong(c.request.Paths)
	for i, tree := range trees {
		taken := c.takenFrom(c.last.Snapshot.tree(tree.Path))
		trees[i].Files = slices.DeleteFunc(tree.Files, taken)
		trees[i].Skipped = slices.DeleteFunc(tree.Skipped, func(s Skipped) bool { return taken(File{Path: s.Path}) })
		trees[i] = c.withoutRenamed(ctx, c.withoutMoved(trees[i], named))
	}
	heads := headsOf(slices.Concat(c.new.Snapshot.Trees, c.last.Snapshot.Trees))
	return withoutBlobs(trees, c.inGit(ctx, slices.Collect(maps.Keys(blobsOf(trees))), heads))
}

// takenFrom returns a test of whether a file of the last look has gone into a commit or a stash. It cannot go by content
// alone: a command may edit a file and commit it, and git may convert what it commits.
func (c comparison) takenFrom(last Tree) func(File) bool {
	committed := c.saved
	if last.Branch == "" || last.Merged != "" {
		committed = c.made // A rebase or an am that goes on commits what has been resolved.
	}
	known := map[Path]map[Path]versions{}
	for _, tree := range c.last.Snapshot.Trees {
		known[tree.Path] = versionsOf(tree)
	}
	stays := c.new.Snapshot.tree(last.Path).Head != ""
	return func(file File) bool {
		blob := committed()[string(file.Path)]
		for top, files := range known {
			// What went in may be another version of the path.
			v := files[file.Path]
			fromOtherTree := top != last.Path && (v.disk.Blob == blob || v.staged.Blob == blob)
			onlyStagedWentIn := file.Unstaged && v.staged.Blob == blob
			if fromOtherTree || onlyStagedWentIn {
				return false
			}
		}
		return stays && blob != ""
	}
}

// leftBehind returns the versions of the paths that are now missing, empty, clean or another commit's.
func (c comparison) leftBehind(last, now Tree) Tree {
	before, after := versionsOf(last), versionsOf(now)
	skipped := map[Path]bool{}
	for _, s := range now.Skipped {
		skipped[s.Path] = true
	}
	left := Tree{Path: last.Path, Head: last.Head, Branch: last.Branch}
	for _, file := range last.Files {
		if !skipped[file.Path] && c.isGone(file, before[file.Path], after[file.Path], now) {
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

// isGone reports whether a version from the last look has left its place. was and is are its path's versions then and now.
func (c comparison) isGone(file File, was, is versions, now Tree) bool {
	absolute := now.Absolute(file.Path)
	switch {
	case file.Size == 0, file.Place == Replaced, file.Place.conflict():
		// None of these is work that anybody would miss.
		return false
	case file.Place == Staged:
		// If the index had what the work tree had, that one tells the story.
		return is.staged.Blob == "" && is.disk.Size == 0 && was.disk.Blob != file.Blob && !c.holds(absolute, file)
	case file.Place == Ignored, file.Place == Untracked && is.disk.Blob == "" && now.MoreSkipped > 0:
		// The new snapshot need not list it even if it is there, so only the disk can tell.
		return git.StampOf(absolute).Size == 0
	case is.disk.Blob != "":
		// The path is still uncommitted. That is an edit, unless it was emptied, or git has written over it.
		checkedOut := is.disk.Place == Changed && fspath.Within(absolute, c.request.CheckedOut...)
		return is.disk.Size == 0 || is.disk.Blob == was.staged.Blob || checkedOut
	}
	// The path is clean, missing or newly ignored.
	return !c.holds(absolute, file)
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

// inGit returns those of the blobs that one of the heads, a branch or a stash has, or had a little earlier.
func (l *look) inGit(ctx context.Context, blobs, heads []proof.ID) map[proof.ID]bool {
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
	roots := slices.Clone(heads)
	for _, t := range list.Tips {
		if t.name() == git.Stash {
			roots = append(roots, t.ID+"^2", t.ID+"^3") // What was staged, and what was untracked.
		}
		if t.name().Kind() != proof.Tag {
			roots = append(roots, t.ID)
		}
	}
	held, _ := repo.BlobsReachable(ctx, blobs, roots, searchDepth)
	return held
}
