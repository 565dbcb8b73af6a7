package snapshot

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/git"
)

// This file picks the versions that a recovery brings back.

// Version is a kept file, and where it is from.
type Version struct {
	File
	Tree  Path
	From  ID
	clone Path
}

func (v Version) absolute() string { return filepath.Join(string(v.Tree), string(v.Path)) }

// inPlace reports whether the file is there already, mode and all.
func (v Version) inPlace(absolute string) bool {
	return keptMode(git.StampOf(absolute).Mode) == v.Mode && hasBytes(absolute, v.File)
}

func versionsIn(trees []Tree, from ID, clone Path) (all []Version) {
	for _, tree := range trees {
		for _, file := range tree.Files {
			all = append(all, Version{file, tree.Path, from, clone})
		}
	}
	return all
}

// versions lists those that have vanished first. Of the rest, a path's version on the disk comes before the index's.
func (e Entry) versions() (all []Version) {
	for _, loss := range e.Losses {
		all = append(all, versionsIn(loss.Trees, e.ID, e.Clone)...)
	}
	lost := make(map[Version]bool, len(all))
	for _, v := range all {
		lost[v] = true
	}
	return append(all, slices.DeleteFunc(versionsIn(e.Trees, e.ID, e.Clone), func(v Version) bool { return lost[v] })...)
}

func under(paths []string, v Version) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(v.absolute(), path) })
}

// choose returns the versions that a selection means. Of several for one path, the best comes first.
func (s Scope) choose(ctx context.Context, sel Selection) (chosen []Version, err error) {
	switch {
	case sel.From != "":
		entry, err := s.store.find(sel.From)
		if err != nil {
			return nil, err
		}
		chosen = slices.DeleteFunc(entry.versions(), func(v Version) bool { return len(sel.Paths) > 0 && !under(sel.Paths, v) })
		return chosen, unmatched(sel.Paths, chosen, "the snapshot "+string(sel.From)+" has no such path")
	case len(sel.Paths) > 0:
		return s.newestOf(sel.Paths)
	}
	return s.lastVanished(ctx)
}

func unmatched(paths []string, found []Version, problem string) error {
	for _, path := range paths {
		if !slices.ContainsFunc(found, func(v Version) bool { return within(v.absolute(), path) }) {
			return fmt.Errorf("%w %s: %s", ErrUnknown, Path(path), problem)
		}
	}
	return nil
}

// newestOf returns each file's newest version that differs from what is there. A directory stands for the files under it
// that are missing or have vanished, since for most others an older version would be a step back.
func (s Scope) newestOf(paths []string) (chosen []Version, _ error) {
	known, done := map[string]Version{}, map[string]bool{}
	err := s.Each(func(entry Entry) bool {
		lost := 0
		for _, loss := range entry.Losses {
			lost += len(versionsIn(loss.Trees, entry.ID, entry.Clone))
		}
		for i, v := range entry.versions() {
			absolute := v.absolute()
			if done[absolute] || !v.Place.OnDisk() && v.Place != Staged || !under(paths, v) {
				continue
			}
			known[absolute] = v
			named := slices.Contains(paths, absolute)
			// An emptied file was snapshotted too, but is not what anybody wants back.
			if v.Size == 0 && named && git.StampOf(absolute) != (git.Stamp{}) || !named && i >= lost && git.StampOf(absolute) != (git.Stamp{}) {
				continue
			}
			if same := hasBytes(absolute, v.File); !same {
				chosen, done[absolute] = append(chosen, v), true
			} else if !named {
				done[absolute] = true
			}
		}
		return slices.ContainsFunc(paths, func(path string) bool { return !done[path] })
	})
	var all []Version
	for _, v := range known {
		all = append(all, v)
	}
	if unknown := unmatched(paths, all, "no snapshot has that path"); unknown != nil {
		return nil, errors.Join(unknown, err)
	}
	return chosen, nil
}

// lastVanished also sees a loss that no hook has yet.
func (s Scope) lastVanished(ctx context.Context) ([]Version, error) {
	var losses []Loss
	if s.here != nil {
		result, _ := s.store.Take(ctx, *s.here, Request{filesOnly: true, dry: true}) // The stored losses do not depend on it.
		losses = result.Losses
	}
	var err error
	for _, one := range s.newestFirst(lossesExt) {
		stored, readErr := one.dir.losses(one.id)
		losses, err = append(losses, stored...), errors.Join(err, readErr)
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
		chosen, seen[loss.Clone] = append(chosen, versionsIn(loss.Trees, loss.After, loss.Clone)...), true
	}
	return chosen, nil
}
