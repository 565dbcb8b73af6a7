package released

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// unchanged returns a check that the files, links and directories that match the patterns are byte for byte as they are now.
func unchanged(t testing.TB, patterns ...string) func() {
	t.Helper()
	before := describeFiles(t, patterns)
	return func() {
		t.Helper()
		after := describeFiles(t, patterns)
		if lost, gained := missing(before, after), missing(after, before); len(lost)+len(gained) > 0 {
			t.Errorf("before the install there was:\n%s\nand after the uninstall there is:\n%s", strings.Join(lost, "\n"), strings.Join(gained, "\n"))
		}
	}
}

func describeFiles(t testing.TB, patterns []string) (files []string) {
	t.Helper()
	describe := func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := os.Lstat(path)
		if err != nil {
			return err
		}
		var content []byte
		var target string
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		} else if !info.IsDir() {
			target, err = os.Readlink(path)
		}
		files = append(files, fmt.Sprintf("%s %s %q", path, info.Mode(), string(content)+target))
		return err
	}
	for _, pattern := range patterns {
		roots, err := filepath.Glob(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, root := range roots {
			if err := filepath.WalkDir(root, describe); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(files) == 0 {
		t.Fatalf("nothing matches %q", patterns)
	}
	return files
}

// installable matches what an install may change in a git directory. The log and the kept tips outlast an uninstall.
func installable(gitDir string) []string {
	return []string{gitDir + "/hooks*", gitDir + "/config*", gitDir + "/info/exclude", gitDir + "/guard/install.json", gitDir + "/guard/hooks*"}
}

// missing returns the lines of want that have lacks.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(line string) bool { return slices.Contains(have, line) })
}

// shownLog is the output of guard log, in a form that does not change along with guard's own types.
type shownLog struct {
	Records []map[string]json.RawMessage
	Damaged int `json:"damaged_lines"`
}

func readLog(r *testrepos.Repo, args ...string) shownLog {
	r.T.Helper()
	return testrepos.Decode[shownLog](r, r.Guard(append([]string{"log", "--json"}, args...)...))
}

// endsWith fails the test unless the log's oldest records hold every field of the earlier reading's, with the same value.
func (l shownLog) endsWith(t testing.TB, earlier shownLog) {
	t.Helper()
	added := len(l.Records) - len(earlier.Records)
	if len(earlier.Records) == 0 || added < 0 || l.Damaged != earlier.Damaged {
		t.Fatalf("the log has %d records and %d damaged lines, and had %d and %d", len(l.Records), l.Damaged, len(earlier.Records), earlier.Damaged)
	}
	for i, record := range earlier.Records {
		for field, was := range record {
			if is := l.Records[added+i][field]; string(is) != string(was) && !blamedTheForge(record, field) {
				t.Errorf("%s of record %d is %s, and was %s", field, i, is, was)
			}
		}
	}
}

// lostTip is a tip that only guard holds.
type lostTip struct {
	id proof.ID
	// restore are the arguments that bring it back as ref.
	restore []string
	ref     string
}

// byName is the present tip of a ref that is about to be deleted.
func byName(r *testrepos.Repo, ref string) lostTip {
	r.T.Helper()
	return lostTip{id: proof.ID(r.Git("rev-parse", "--verify", ref)), restore: []string{ref}, ref: ref}
}

// byID is the present tip of a branch that is about to be rewritten.
func byID(r *testrepos.Repo, branch string) lostTip {
	r.T.Helper()
	id := r.Git("rev-parse", "--verify", branch)
	return lostTip{id: proof.ID(id), restore: []string{id, "--as", "back-" + id}, ref: "refs/heads/back-" + id}
}

// prune empties every reflog but guard's, and discards all that nothing reaches.
func prune(r *testrepos.Repo) {
	r.T.Helper()
	r.Git("-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "-q", "--prune=now")
}

func restoreAll(r *testrepos.Repo, tips []lostTip) {
	r.T.Helper()
	for _, tip := range tips {
		r.Guard(append([]string{"restore"}, tip.restore...)...)
		tip.isBackIn(r)
	}
}

// isBackIn fails the test unless the ref is at the tip, with all that it leads to.
func (tip lostTip) isBackIn(r *testrepos.Repo) {
	r.T.Helper()
	if got := r.Tip(tip.ref); got != tip.id {
		r.T.Fatalf("%s was restored at %s, want %s", tip.ref, got, tip.id)
	}
	r.Git("rev-list", "--objects", "--quiet", tip.ref)
}

// blamedTheForge reports whether a field names the forge's own account for what somebody did on its web page. That was
// wrong, and the log now names nobody there.
func blamedTheForge(record map[string]json.RawMessage, field string) bool {
	return field == "operator" && record["repository"] != nil && string(record["surface"]) == `"reference-transaction"`
}
