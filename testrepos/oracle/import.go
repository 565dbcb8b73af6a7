package oracle

import (
	"fmt"
	"hash/crc32"
	"strings"

	"guard.example/guard/testrepos"
)

// Import writes the commits that have no ID yet into a repository, and gives them their IDs. It moves no ref.
// Their dates have nothing to do with their order.
func Import(repo *testrepos.Repo, tips ...*Commit) {
	repo.T.Helper()
	commits := walk(func(c *Commit) bool { return c.ID != "" }, tips...)
	var stream strings.Builder
	for i, c := range commits {
		c.ID = fmt.Sprint(":", i+1)
		fmt.Fprintf(&stream, "reset refs/import\ncommit refs/import\nmark %s\n"+
			"committer Dev <dev@example.com> %d +0000\ndata <<.\n%s %[1]s\n.\n",
			c.ID, 1_600_000_000+c.shuffledDate(), c.note)
		for i, parent := range c.Parents {
			fmt.Fprintln(&stream, []string{"from", "merge"}[min(i, 1)], parent.ID)
		}
		stream.WriteString("deleteall\n")
		for _, e := range c.Tree.Entries() {
			fmt.Fprintf(&stream, "M %s inline %s\ndata %d\n%s\n", e.Mode, e.Path, len(e.Content), e.Content)
		}
		fmt.Fprintln(&stream, "\nget-mark", c.ID)
	}
	stream.WriteString("reset refs/import\n")
	result := repo.Feed(stream.String(), "git", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	ids := strings.Fields(result.Stdout)
	if result.Status != 0 || len(ids) != len(commits) {
		repo.T.Fatalf("git fast-import exited %d:\n%s", result.Status, result.Output())
	}
	for i, c := range commits {
		c.ID = ids[i]
	}
}

// shuffledDate is a number of seconds that looks random, and is the same whatever else is imported with the commit.
func (c *Commit) shuffledDate() uint32 {
	return crc32.ChecksumIEEE(fmt.Append(nil, c.depth, c.Tree)) % 1000
}
