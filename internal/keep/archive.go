package keep

import (
	"context"
	"strconv"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// listArchives returns the archives, each as a tip of the branch or tag that its name stands for.
func listArchives(ctx context.Context, repo *git.Repo) ([]Source, error) {
	refs, err := repo.Common().Refs(ctx, string(proof.Archive))
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	// for-each-ref could print the types and dates, but would die at one archive whose object is missing.
	objects, err := repo.Common().WithoutLazyFetch().ReadObjects(ctx, git.IDs(refs)...)
	archives := make([]Source, len(objects))
	for i, object := range objects {
		ref := refs[i]
		archives[i] = Source{Tip: Tip{ID: ref.ID, Ref: archivedRef(ref.Name, object.Type)}, Archive: ref.Name, Time: dateOf(object)}
	}
	return archives, err
}

// archiveTimeLayout names the directory in which the first release archived refs together, under heads/ or tags/.
const archiveTimeLayout = "2006-01-02-150405"

// archivedRef returns the ref that an archive stands for.
func archivedRef(archive proof.RefName, holds proof.ObjectType) proof.RefName {
	dir, rest, _ := strings.Cut(archive.Short(), "/")
	_, err := time.Parse(archiveTimeLayout, dir[:min(len(dir), len(archiveTimeLayout))])
	switch ref := proof.RefName("refs/" + rest); {
	case err == nil && (ref.Kind() == proof.Branch || ref.Kind() == proof.Tag):
		return ref
	case holds == proof.CommitObject:
		return proof.Branch.Ref(archive.Short())
	default:
		return proof.Tag.Ref(archive.Short())
	}
}

// numberedAfter reports whether an archive may be a further one of a ref, as fix-2 is of fix.
func numberedAfter(archive, ref proof.RefName) bool {
	number, isLonger := strings.CutPrefix(archive.Short(), ref.Short()+"-")
	_, err := strconv.ParseUint(number, 10, 16)
	return isLonger && err == nil
}

// dateOf returns the date of a commit or a tag, or the zero time.
func dateOf(object git.Object) time.Time {
	for line := range strings.Lines(string(object.Content)) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			break
		}
		if len(fields) > 2 && (fields[0] == "committer" || fields[0] == "tagger") {
			seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64) // Like git, take a malformed date for zero.
			return time.Unix(seconds, 0).UTC()
		}
	}
	return time.Time{}
}
