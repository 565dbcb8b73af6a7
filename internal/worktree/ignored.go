package worktree

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"guard.example/guard/internal/snapshot"
)

// Ignored is an ignored path, from the top of its work tree. That of a directory ends in a slash.
type Ignored struct {
	Path  string
	Bytes int64
	// Kept says that a snapshot has the file or, in a plan, would. Snapshot is set once it does.
	Kept     bool
	Snapshot snapshot.ID
}

func (r *Removal) addIgnored(ctx context.Context, path string) error {
	ignored := Ignored{Path: r.relative(path)}
	err := filepath.WalkDir(path, func(inside string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && inside == path:
			ignored.Path += "/"
		case !entry.IsDir():
			if info, err := entry.Info(); err == nil { // A build may still be at work.
				ignored.Bytes += info.Size()
			}
		}
		return context.Cause(ctx)
	})
	r.Ignored = append(r.Ignored, ignored)
	return err
}

// keeper keeps the ignored files of a work tree, or says which it would.
type keeper func(ctx context.Context, top string) (snapshot.ID, snapshot.Tree, error)

// keepIgnored marks the ignored files that keep takes.
func (r *Removal) keepIgnored(ctx context.Context, keep keeper) error {
	kept := map[string]snapshot.ID{}
	for _, top := range r.withIgnoredFiles {
		id, tree, err := keep(ctx, top)
		if err != nil {
			return fmt.Errorf("cannot keep its ignored files: %w", err)
		}
		for _, file := range tree.Files {
			kept[r.relative(filepath.Join(top, string(file.Path)))] = id
		}
	}
	for i, ignored := range r.Ignored {
		r.Ignored[i].Snapshot, r.Ignored[i].Kept = kept[ignored.Path]
	}
	return nil
}

// checkConsent lets no path be lost that the plan did not say would be.
func (r *Removal) checkConsent(planned Removal) error {
	mayGo := map[string]bool{}
	for _, ignored := range planned.Ignored {
		mayGo[ignored.Path] = !ignored.Kept
	}
	for _, ignored := range r.Ignored {
		if !ignored.Kept && !mayGo[ignored.Path] {
			return stays(Changed, "the ignored %s would be lost, and was not listed so", ignored.Path)
		}
	}
	return nil
}
