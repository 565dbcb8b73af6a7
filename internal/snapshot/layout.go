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

func (l layout) has(top string) bool {
	return slices.ContainsFunc(l.Trees, func(t workTree) bool { return t.Path == Path(top) })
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
	isNew := func(top string) bool { return Path(top) != last.OpenedAt && !last.has(top) }
	if fingerprint != "" && fingerprint == last.Fingerprint && !slices.ContainsFunc(l.namedTops(), isNew) && !l.renewalDue() {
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
	l.addUnlisted(repo)
	tips, _ := readJSON[tipList](l.dir, tipsFile) // Without it, all are new.
	l.tips = &tipChange{last: tips, new: tips, fingerprint: fingerprint}
	return nil
}

// namedTops returns the clone's work trees that the command runs in or names.
func (l *look) namedTops() []string {
	tops := []string{l.at.Top}
	for _, at := range l.request.Named {
		if at.CommonDir == l.at.CommonDir {
			tops = append(tops, at.Top)
		}
	}
	return tops
}

// addUnlisted adds the work trees that git does not list, from when a command names one for as long as it exists.
func (l *look) addUnlisted(repo *git.Repo) {
	tops := slices.Concat(l.namedTops(), l.at.LinkedTrees()) // In a copy of a linked one, git's list lacks the original.
	for _, tree := range l.last.Layout.Trees {
		tops = append(tops, string(tree.Path))
	}
	for _, top := range tops {
		top, _ = filepath.EvalSymlinks(top)
		if top == "" || l.new.Layout.has(top) {
			continue
		}
		if tree, exists := repo.OwnTreeAt(top); exists {
			l.new.Layout.Trees = append(l.new.Layout.Trees, workTree{Path(top), Path(tree.GitDir)})
		}
	}
}
