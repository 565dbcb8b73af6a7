package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
)

// This file picks the versions that a recovery brings back.

// Version is a kept file, and where it is from.
type Version struct {
	File
	Tree  Path
	From  ID
	clone Path
	// vanished says that it did so right after that snapshot.
	vanished bool
}

func (v Version) absolute() string { return filepath.Join(string(v.Tree), string(v.Path)) }

// inPlace reports whether the file is there already, mode and all.
func (v Version) inPlace(absolute string) bool {
	return keptMode(git.StampOf(absolute).Mode) == v.Mode && hasBytes(absolute, v.File)
}

func versionsIn(trees []Tree, from ID, clone Path) (all []Version) {
	for _, tree := range trees {
		for _, file := range tree.Files {
			all = append(all, Version{File: file, Tree: tree.Path, From: from, clone: clone})
		}
	}
	return all
}

func (loss Loss) versions() []Version {
	all := versionsIn(loss.Trees, loss.After, loss.Clone)
	for i := range all {
		all[i].vanished = true
	}
	return all
}

// versions lists those that have vanished first. Of the rest, a path's version on the disk comes before the index's.
func (e Entry) versions() (all []Version) {
	for _, loss := range e.Losses {
		all = append(all, loss.versions()...)
	}
	lost := make(map[Version]bool, len(all))
	for _, v := range all {
		v.vanished = false
		lost[v] = true
	}
	return append(all, slices.DeleteFunc(versionsIn(e.Trees, e.ID, e.Clone), func(v Version) bool { return lost[v] })...)
}

// choose returns the versions that a selection means. Of several for one path, the best comes first.
func (s Scope) choose(ctx context.Context, sel Selection) (chosen []Version, err error) {
	switch {
	case sel.From != "":
		entry, err := s.store.find(sel.From)
		if err != nil {
			return nil, err
		}
		chosen = slices.DeleteFunc(entry.versions(), func(v Version) bool {
			return len(sel.Paths) > 0 && !fspath.Within(v.absolute(), sel.Paths...)
		})
		err = unmatched(sel.Paths, chosen, entry.notKept(), "the snapshot "+string(sel.From)+" has no such path")
		return slices.DeleteFunc(chosen, func(v Version) bool { return sel.Vanished && !v.vanished }), err
	case len(sel.Paths) > 0:
		return s.newestOf(sel.Paths)
	}
	return s.lastVanished(ctx)
}

// notKept says why, for each absolute path that the snapshot passed over.
func (s Snapshot) notKept() map[string]SkipCode {
	whys := map[string]SkipCode{}
	for _, tree := range s.Trees {
		for _, skipped := range tree.Skipped {
			whys[tree.Absolute(skipped.Path)] = skipped.Why
		}
	}
	return whys
}

func unmatched(paths []string, found []Version, notKept map[string]SkipCode, problem string) error {
	for _, path := range paths {
		if slices.ContainsFunc(found, func(v Version) bool { return fspath.Within(v.absolute(), path) }) {
			continue
		}
		if why := notKept[path]; why != "" {
			problem = "it was not kept (" + why.Words() + ")"
		}
		return fmt.Errorf("%w %s: %s", ErrUnknown, Path(path), problem)
	}
	return nil
}

// newestOf returns each file's newest version that differs from what is there. A directory stands for the files under it
// that are missing or have vanished, since for most others an older version would be a step back.
func (s Scope) newestOf(paths []string) ([]Version, error) {
	var known []Version
	// best holds the zero version for a file that needs none. A staged version that has not vanished is the last resort,
	// as the index may well still have it.
	best, staged := map[string]Version{}, map[string]Version{}
	notKept := map[string]SkipCode{}
	err := s.Each(func(entry Entry) bool {
		maps.Copy(notKept, entry.notKept())
		for _, v := range entry.versions() {
			absolute := v.absolute()
			if _, done := best[absolute]; done || v.Place.conflict() || !fspath.Within(absolute, paths...) {
				continue
			}
			known = append(known, v)
			named := slices.Contains(paths, absolute)
			present := git.StampOf(absolute) != git.Stamp{}
			switch {
			case present && (v.Size == 0 || !named && !v.vanished): // An emptied file is not what anybody wants back.
			case hasBytes(absolute, v.File):
				if !named {
					best[absolute] = Version{}
				}
			case v.Place == Staged && !v.vanished:
				staged[absolute] = cmp.Or(staged[absolute], v)
			default:
				best[absolute] = v
			}
		}
		return slices.ContainsFunc(paths, func(path string) bool { return best[path] == Version{} })
	})
	const problem = "no snapshot has that path; snapshots hold only uncommitted files, and none in an ignored directory"
	if unknown := unmatched(paths, known, notKept, problem); unknown != nil {
		return nil, cmp.Or(err, unknown) // What could not be read may have it.
	}
	maps.Copy(staged, best)
	chosen := slices.SortedFunc(maps.Values(staged), func(a, b Version) int { return cmp.Compare(a.absolute(), b.absolute()) })
	return slices.DeleteFunc(chosen, func(v Version) bool { return v == Version{} }), nil
}

// lastVanished also sees a loss that no hook has yet.
func (s Scope) lastVanished(ctx context.Context) ([]Version, error) {
	var losses []Loss
	if s.here != nil {
		result, _ := s.store.Take(ctx, *s.here, Request{purpose: forPreview}) // The stored losses do not depend on it.
		losses = result.Losses
	}
	all, err := s.newestFirst(lossesExt)
	for _, one := range all {
		stored, readErr := one.dir.losses(one.id)
		losses = append(losses, stored...)
		err = errors.Join(err, readErr)
	}
	losses = slices.DeleteFunc(losses, func(loss Loss) bool { return len(blobsOf(loss.Trees)) == 0 })
	if len(losses) == 0 {
		return nil, err
	}
	slices.SortStableFunc(losses, func(a, b Loss) int { return b.Found.Compare(a.Found) })
	// One command may have destroyed work in several clones, which its hook then looked at one after the other.
	var chosen []Version
	seen := map[Path]bool{}
	for _, loss := range losses {
		if seen[loss.Clone] || losses[0].Found.Sub(loss.Found) > oneCall {
			break
		}
		chosen = append(chosen, loss.versions()...)
		seen[loss.Clone] = true
	}
	return chosen, nil
}
