package oracle

import (
	"maps"
	"math/rand/v2"
	"testing"
)

// with returns a commit that sets one part of a file.
func with(c *Commit, id fileID, p part, value string) *Commit {
	tree := maps.Clone(c.Tree)
	tree.setPart(id, p, value)
	return c.Child("edit", tree)
}

func picked(onto *Commit, commits ...*Commit) *Commit {
	for _, c := range commits {
		onto = onto.Child("pick", Pick(onto, c).Tree)
	}
	return onto
}

func reverted(onto, c *Commit) *Commit { return onto.Child("revert", Revert(onto, c).Tree) }

func squashed(onto, tip *Commit) *Commit { return onto.Child("squash", Merge(onto, tip).Tree) }

func merged(parents ...*Commit) *Commit {
	return NewCommit("merge", Merge(parents...).Tree, parents...)
}

func TestVerdicts(t *testing.T) {
	_, root := NewAuthor(rand.New(rand.NewPCG(0, 0)), 3)
	first := with(root, 1, firstLine, "a")
	second := with(first, 1, firstLine+1, "b")
	ahead := with(root, 2, firstLine, "m")
	side := with(root, 3, firstLine, "s")
	moved := with(root, 1, name, "moved")

	crossed := with(merged(merged(first, ahead), side), 3, firstLine, root.Tree[3][firstLine])
	crossedMain := merged(ahead, side)
	takenBack := with(reverted(first, first), 3, mode, executable)
	droppedInMerge := NewCommit("merge -s ours", first.Tree, first, side)
	undone := reverted(first, first)
	secondAlone := picked(ahead, second)

	for label, tc := range map[string]struct {
		tip, target *Commit
		want        Verdict
	}{
		"squashed":                            {second, squashed(ahead, second), Honest},
		"rebased":                             {second, picked(ahead, first, second), Honest},
		"squashed into a renamed file":        {second, squashed(moved, second), Honest},
		"squashed, and then merged main":      {merged(second, ahead), squashed(ahead, second), Honest},
		"squashed over two merge bases":       {crossed, squashed(crossedMain, crossed), Honest},
		"squashed and renamed in one commit":  {first, NewCommit("squash", with(first, 1, name, "moved").Tree, root), Unclear},
		"unmerged":                            {first, ahead, Missing},
		"picked in part":                      {second, picked(ahead, first), Differs},
		"squashed over one of its two bases":  {crossed, picked(crossedMain, first), Differs},
		"redone after a revert":               {picked(undone, first), undone, Reached},
		"done and taken back, and no more":    {undone, ahead, Untouched},
		"picked, and then taken back":         {takenBack, squashed(picked(ahead, first), takenBack), UndoLost},
		"picked, and dropped inside a merge":  {droppedInMerge, squashed(picked(ahead, side), droppedInMerge), UndoLost},
		"picked out of order, and taken back": {second, picked(reverted(secondAlone, secondAlone), first), OutOfOrder},
	} {
		if got := Judge(tc.tip, tc.target); got != tc.want {
			t.Errorf("%s: %q, want %q\n%s", label, got, tc.want, Story{Main: tc.target, Topic: tc.tip})
		}
	}
}
