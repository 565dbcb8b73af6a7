package keep

import (
	"bytes"
	"context"
	"iter"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/backward"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// One git reads a batch of wrappers. The batches grow with a search, since starting git costs as much as reading the
// smallest, but not so far that git takes much memory.
const minBatch, maxBatch = 1000, 16_000

// wrapperBatches yields the wrappers in the journal and in the reflog, the newest first. Some may be missing.
func wrapperBatches(ctx context.Context, repo *git.Repo) iter.Seq2[[]proof.ID, error] {
	return func(yield func([]proof.ID, error) bool) {
		// A wrapper moves from the journal to the reflog, so in this order it cannot be missed.
		journal, err := readJournal(state.In(repo.CommonDir))
		if err != nil {
			yield(nil, err)
			return
		}
		batch, resting := parseIDs(journal), anchorID(repo.Hash)
		slices.Reverse(batch)
		var last proof.ID
		yielded := 0
		for id, err := range reflogValues(ctx, repo) {
			if err != nil {
				yield(nil, err)
				return
			}
			if id != resting && id != last {
				batch = append(batch, id)
				last = id
			}
			if len(batch) >= min(max(minBatch, yielded/4), maxBatch) {
				yielded += len(batch)
				if !yield(batch, nil) {
					return
				}
				batch = nil
			}
		}
		yield(batch, nil)
	}
}

// reflogValues yields the values that Ref has had, the newest first.
//
// It reads the file if there is one. git would load all of it, and parse every commit, and find nothing if the ref's
// own file were lost.
func reflogValues(ctx context.Context, repo *git.Repo) iter.Seq2[proof.ID, error] {
	if repo.Reftable() {
		return repo.Common().WithoutLazyFetch().LoggedCommits(ctx, Ref)
	}
	return func(yield func(proof.ID, error) bool) {
		for line, err := range backward.Lines(reflogPath(repo)) {
			_, rest, _ := bytes.Cut(line, []byte(" "))
			new, _, _ := bytes.Cut(rest, []byte(" "))
			if id, _ := proof.ParseID(string(new)); (id != "" || err != nil) && !yield(id, err) {
				return
			}
		}
	}
}

func reflogPath(repo *git.Repo) string { return filepath.Join(repo.RefsDir(), "logs", string(Ref)) }
