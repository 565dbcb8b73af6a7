package snapshot

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
)

// layout is what git has said of a clone. It is asked again only once the files behind its answers change.
type layout struct {
	// Fingerprint is of those files. It is empty if the tips have yet to be kept.
	Fingerprint string     `json:"fingerprint"`
	OpenedAt    Path       `json:"opened_at"`
	RefsDir     Path       `json:"refs_dir"`
	Hash        git.Hash   `json:"hash"`
	Trees       []workTree `json:"work_trees"`
	// Filters are those that the clone's own config defines.
	Filters []string `json:"filters,omitempty"`
	// TipsKept is when all the tips were last kept.
	TipsKept time.Time `json:"tips_kept"`
}

type workTree struct {
	Path   Path `json:"path"`
	GitDir Path `json:"git_dir"`
}

func (t workTree) forGit() git.WorkTree {
	return git.WorkTree{Path: string(t.Path), GitDir: string(t.GitDir)}
}

func (l *look) fingerprint(refsDir Path) string {
	dir := cmp.Or(string(refsDir), l.at.CommonDir)
	// The kept tips may be discarded, and must then be kept again.
	return git.Fingerprint(append(git.TipFiles(l.at.CommonDir, dir, tipPrefixes...), filepath.Join(dir, "logs", string(keep.Ref)))...)
}

func (l *look) readLayout() error {
	last := l.last.Layout
	if l.gone() {
		l.new.Layout = layout{Hash: last.Hash}
		return nil
	}
	// It is taken before git is asked, so that a change in between shows next time.
	fingerprint := l.fingerprint(last.RefsDir)
	known := last.OpenedAt == Path(l.at.Top) || slices.ContainsFunc(last.Trees, func(t workTree) bool { return t.Path == Path(l.at.Top) })
	if fingerprint != "" && fingerprint == last.Fingerprint && known && !l.renewalDue() {
		l.new.Layout = last
		return nil
	}
	repo, err := l.repo()
	if err != nil {
		return err
	}
	trees, err := repo.WorkTrees()
	if err != nil {
		return err
	}
	l.new.Layout = layout{
		OpenedAt: Path(l.at.Top), RefsDir: Path(repo.RefsDir()), Hash: repo.Hash, TipsKept: last.TipsKept,
		Filters: repo.Config.In(git.LocalScope, git.WorkTreeScope).Filters(),
	}
	for _, tree := range trees {
		if resolved, err := filepath.EvalSymlinks(tree.Path); err == nil {
			tree.Path = resolved
		}
		l.new.Layout.Trees = append(l.new.Layout.Trees, workTree{Path(tree.Path), Path(tree.GitDir)})
	}
	tips, _ := readJSON[tipList](l.dir, tipsFile) // Without it, all are new.
	l.tips = &tipChange{last: tips, new: tips, fingerprint: fingerprint}
	return nil
}
