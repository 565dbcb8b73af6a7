package keep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// waitingArchives is the file of the archives that wait for a transaction to end, each as "ID NAME".
const waitingArchives = "archives"

// AddArchives creates archives from inside a transaction's hook.
func AddArchives(ctx context.Context, repo *git.Repo, archives []proof.Ref, when When) error {
	if len(archives) == 0 {
		return nil
	}
	add := createArchives
	if when == AfterTransaction {
		add = noteArchives
	}
	if err := add(ctx, repo, archives); err != nil {
		return fmt.Errorf("cannot archive the old tip: %w", err)
	}
	return nil
}

func noteArchives(ctx context.Context, repo *git.Repo, archives []proof.Ref) error {
	var lines []byte
	for _, archive := range archives {
		lines = fmt.Appendf(lines, "%s %s\n", archive.ID, archive.Name)
	}
	return appendSynced(ctx, repo, waitingArchives, lines)
}

func archivesWait(dir state.Dir) bool {
	info, err := os.Stat(dir.Path(waitingArchives))
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Size() > 0)
}

// flushArchives creates the archives that wait.
func flushArchives(ctx context.Context, repo *git.Repo) error {
	dir := state.In(repo.CommonDir)
	if !archivesWait(dir) {
		return nil
	}
	file, err := dir.Lock(ctx, waitingArchives)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	var archives []proof.Ref
	for line := range strings.Lines(string(lines)) {
		value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if id, _ := proof.ParseID(value); id != "" && proof.RefName(name).Kind() == proof.Archive {
			archives = append(archives, proof.Ref{Name: proof.RefName(name), ID: id})
		}
	}
	missing, err := repo.Common().Missing(ctx, git.IDs(archives))
	if err != nil {
		return err
	}
	// One that gc has removed would fail the transaction for all the others, every time.
	archives = slices.DeleteFunc(archives, func(archive proof.Ref) bool { return missing[archive.ID] })
	if err := createArchives(ctx, repo, archives); err != nil {
		return err
	}
	return file.Truncate(0)
}

// createArchives passes over an archive that is there already, and gives one whose name has been taken another.
func createArchives(ctx context.Context, repo *git.Repo, archives []proof.Ref) error {
	existing, err := repo.Common().Refs(ctx, string(proof.Archive))
	if err != nil {
		return err
	}
	names, byName := NamesOf(existing), git.ByName(existing)
	var creations []proof.Update
	for _, archive := range archives {
		if byName[archive.Name].ID != archive.ID {
			creations = append(creations, proof.Update{Ref: names.Claim(proof.Archive, archive.Name.Short()), New: archive.ID})
			byName[archive.Name] = archive
		}
	}
	return refWriter(repo).UpdateRefs(ctx, "guard: archive", creations...)
}
