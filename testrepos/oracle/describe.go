package oracle

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// shared is how many commits are shown from before the tips part.
const shared = 8

// Describe lists the commits of some named tips, oldest first: each with its parents, how it came about, and how it
// differs from its first parent.
func Describe(tips map[string]*Commit) string {
	var all []*Commit
	labels := map[*Commit]string{}
	for _, label := range slices.Sorted(maps.Keys(tips)) {
		if tip := tips[label]; tip != nil {
			all, labels[tip] = append(all, tip), labels[tip]+" ["+label+"]"
		}
	}
	commits := walk(func(*Commit) bool { return false }, all...)
	slices.SortStableFunc(commits, func(a, b *Commit) int { return a.depth - b.depth })
	var text strings.Builder
	parted := slices.IndexFunc(commits, func(c *Commit) bool {
		return labels[c] != "" || slices.ContainsFunc(all, func(tip *Commit) bool { return !tip.Reaches(c) })
	})
	for i := max(0, parted-shared); i < len(commits); i++ {
		c, before := commits[i], Tree{}
		var parents []int
		for _, parent := range slices.Backward(c.Parents) {
			parents, before = slices.Insert(parents, 0, slices.Index(commits, parent)), parent.Tree
		}
		var made []string
		for _, id := range differing(before, c.Tree) {
			made = append(made, describeFile(before[id], c.Tree[id]))
		}
		fmt.Fprintf(&text, "%3d on %-8s %s%s: %s\n",
			i, strings.Trim(fmt.Sprint(parents), "[]"), c.note, labels[c], strings.Join(made, "; "))
	}
	return text.String()
}

func describeFile(before, after file) string {
	switch {
	case !before.exists():
		return fmt.Sprint("add ", after.path(), " ", after[mode:])
	case !after.exists():
		return "delete " + before.path()
	}
	var made []string
	for _, c := range fileChanges(0, before, after) {
		made = append(made, fmt.Sprintf("%s %s -> %s", c.part, before[c.part], c.value))
	}
	return before.path() + " " + strings.Join(made, ", ")
}

// String describes the story's commits.
func (s Story) String() string {
	return Describe(map[string]*Commit{"main": s.Main, "topic": s.Topic})
}
