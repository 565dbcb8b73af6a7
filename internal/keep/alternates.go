package keep

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// In a repository with alternates, a wrapper must not point at the tips. The lender may drop any object, and gc fails
// on a commit whose parent is gone. Copying the objects is no help, as gc removes each copy for as long as the lender
// has the object too. So there the wrapper has no parents, and holds a pack of the tips as a blob under this name.
const packEntry = "pack"

func hasAlternates(repo *git.Repo) (bool, error) {
	info, err := os.Stat(filepath.Join(repo.CommonDir, "objects", "info", "alternates"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && info.Size() > 0, err
}

// addPack takes in the tips and their history, down to a base that can be counted on to stay.
func (b *wrapperBuilder) addPack(ctx context.Context, repo *git.Repo, tips []Tip) error {
	base, err := packBase(ctx, repo, tips)
	if err != nil {
		return err
	}
	pack, err := repo.Common().PackBetween(ctx, base, ids(tips))
	if err != nil {
		return err
	}
	// The random first line keeps the blob itself from being borrowed, from a lender that has kept the same tips.
	blob := git.Object{Type: proof.BlobObject, Content: append([]byte(rand.Text()+"\n"), pack...)}
	b.entries[packEntry] = entry{fileMode, b.add(blob)}
	// The anchor is the same everywhere, so it needs a pack that gc leaves alone.
	return repo.WriteKeptPack(ctx, "guard", []git.Object{emptyTree, anchor(repo.Hash)})
}

// rewindMargin is how many commits the default branch may be rewound by, and its history still be in the pack.
const rewindMargin = 20

// packBase returns a commit some way down the default branch, if the operation leaves that branch alone. No other
// history can be counted on to stay: a tracking ref is pruned, and a local branch rewound, without guard keeping anything.
func packBase(ctx context.Context, repo *git.Repo, tips []Tip) ([]proof.ID, error) {
	tracking := string(proof.Tracking)
	if remotes := repo.Config.Remotes(); len(remotes) > 0 {
		tracking += remotes[0] + "/" // The one that it was cloned from.
	}
	onlyInCase := !slices.ContainsFunc(tips, func(tip Tip) bool { return !tip.Stays })
	names, err := baseCandidates(ctx, repo, tracking, onlyInCase)
	if err != nil {
		return nil, err
	}
	refs, err := repo.Common().Resolve(ctx, names...)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		ref, exists := refs[name]
		changed := slices.ContainsFunc(tips, func(tip Tip) bool {
			if tip.Remote != "" {
				tip.Ref = proof.RefName(tracking + tip.Ref.Short())
			}
			return !tip.Stays && (tip.Ref == ref.Name || tip.Ref == ref.Target)
		})
		if exists && !changed {
			line, err := repo.Common().FirstParents(ctx, ref.ID, rewindMargin)
			return line[max(0, len(line)-1):], err
		}
	}
	if onlyInCase {
		return lentBases(ctx, repo)
	}
	return nil, nil
}

// baseCandidates lists what may be the default branch, the likeliest first. In a clone, HEAD is whatever is checked out.
// So it serves only for tips that are kept in case, which cannot afford the whole history.
func baseCandidates(ctx context.Context, repo *git.Repo, tracking string, onlyInCase bool) ([]proof.RefName, error) {
	head, err := repo.Common().SymbolicRef(ctx, git.Head)
	if err != nil {
		return nil, err
	}
	copies := []proof.RefName{proof.RefName(tracking) + git.Head}
	var branches []proof.RefName
	for _, short := range proof.UsualDefaults(repo.Config.Stored().Value("init.defaultbranch")) {
		if short != "" {
			copies = append(copies, proof.RefName(tracking+short))
			branches = append(branches, proof.Branch.Ref(short))
		}
	}
	switch {
	case head != "" && repo.Bare():
		branches = slices.Insert(branches, 0, head)
	case head != "" && onlyInCase:
		branches = append(branches, head)
	}
	return append(copies, branches...), nil
}

// maxLentBases is how many of the lender's refs are looked at, the newest first. It may have thousands.
const maxLentBases = 16

// lentBases returns commits some way down the lender's refs. They stand in for a default branch when tips are kept only
// in case: that happens at each new commit, and so cannot afford the whole history.
func lentBases(ctx context.Context, repo *git.Repo) ([]proof.ID, error) {
	if len(repo.Config.Values("core.alternaterefscommand")) > 0 {
		return nil, nil // git would run it, and the clone may be one that a command merely names.
	}
	lent, err := repo.Common().AlternateTips(ctx)
	if err != nil {
		return nil, err
	}
	return repo.Common().Below(ctx, lent[:min(len(lent), maxLentBases)], rewindMargin)
}

// unpackApart is [git.Repo.Scratch] with the packs of the sources.
func unpackApart(ctx context.Context, repo *git.Repo, sources ...Source) (g git.Git, discard func(), err error) {
	g, discard, err = repo.Scratch()
	if g = g.WithoutLazyFetch(); err == nil {
		err = unpack(ctx, g, sources...)
	}
	if err != nil {
		discard()
	}
	return g, discard, err
}

// unpack stores the packs that the wrappers of any of the sources hold, where g writes objects.
func unpack(ctx context.Context, g git.Git, sources ...Source) error {
	var names []proof.ID
	for _, source := range sources {
		if source.Wrapper != "" {
			names = append(names, source.Wrapper+":"+packEntry)
		}
	}
	slices.Sort(names)
	blobs, err := g.ReadObjects(ctx, slices.Compact(names)...)
	for _, blob := range blobs {
		if _, pack, found := bytes.Cut(blob.Content, []byte("\n")); found && err == nil {
			err = g.IndexPack(ctx, pack)
		}
	}
	return err
}
