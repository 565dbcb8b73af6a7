package keep

import (
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// mostParents is how many parents a wrapper has before wrappers are nested. git is slow on commits with far more.
const mostParents = 1000

const fileMode, treeMode = "100644", "40000"

var emptyTree = git.Object{Type: proof.TreeObject}

// parcel is what a wrapper holds.
type parcel struct {
	hash    git.Hash
	commits []proof.ID
	// entries go into the wrapper's tree, each named by the id of the object that it keeps, or as the pack.
	entries map[string]entry
	objects []git.Object
}

type entry struct {
	mode string
	id   proof.ID
}

// wrap returns a wrapper of the tips, and the objects that it is made of.
func wrap(ctx context.Context, repo *git.Repo, tips []Tip) (proof.ID, []git.Object, error) {
	p := &parcel{hash: repo.Hash, entries: map[string]entry{}}
	if err := p.addTips(ctx, repo, tips); err != nil {
		return "", nil, err
	}
	now := time.Now().Unix()
	parents := slices.Compact(slices.Sorted(slices.Values(p.commits)))
	if len(parents) > mostParents {
		if err := sortByDate(ctx, repo.Common(), parents); err != nil {
			return "", nil, err
		}
	}
	for len(parents) > mostParents {
		var inner []proof.ID
		for group := range slices.Chunk(parents, mostParents) {
			inner = append(inner, p.add(commit(p.hash.ID(emptyTree), group, now, []byte(subject))))
		}
		parents = inner
	}
	wrapper := p.add(commit(p.add(p.tree()), parents, now, message(tips)))
	return wrapper, p.objects, nil
}

// sortByDate puts the oldest commit first. git queues each parent in a list that it searches from the newest, so in any
// other order every gc would take quadratic time for as long as the tips are kept.
func sortByDate(ctx context.Context, g git.Git, commits []proof.ID) error {
	out, err := g.Feed(ctx, git.Lines("", commits), "rev-list", "--no-walk=sorted", "--reverse", "--stdin")
	rank := make(map[proof.ID]int, len(commits))
	for id := range strings.FieldsSeq(string(out.Stdout)) {
		rank[proof.ID(id)] = len(rank)
	}
	slices.SortFunc(commits, func(a, b proof.ID) int { return rank[a] - rank[b] })
	return err
}

func (p *parcel) addTips(ctx context.Context, repo *git.Repo, tips []Tip) error {
	borrowing, err := borrows(repo)
	if borrowing {
		return p.addPack(ctx, repo, tips)
	}
	for rest := ids(tips); len(rest) > 0 && err == nil; {
		rest, err = p.addObjects(ctx, repo.Common(), slices.Compact(slices.Sorted(slices.Values(rest))))
	}
	return err
}

func ids(tips []Tip) []proof.ID {
	ids := make([]proof.ID, len(tips))
	for i, tip := range tips {
		ids[i] = tip.ID
	}
	return ids
}

// addObjects takes objects in, and returns what the tags among them point at.
func (p *parcel) addObjects(ctx context.Context, g git.Git, ids []proof.ID) ([]proof.ID, error) {
	types, err := g.Types(ctx, ids)
	if err != nil {
		return nil, err
	}
	var tags []string
	for i, id := range ids {
		switch types[i] {
		case proof.CommitObject:
			p.commits = append(p.commits, id)
		case proof.TreeObject:
			p.entries[string(id)] = entry{treeMode, id}
		case proof.BlobObject:
			p.entries[string(id)] = entry{fileMode, id}
		case proof.TagObject:
			tags = append(tags, string(id))
		default:
			return nil, fmt.Errorf("object %s is missing", id)
		}
	}
	objects, err := g.ReadObjects(ctx, tags...)
	targets := make([]proof.ID, len(objects))
	for i, tag := range objects {
		// Nothing can point at a tag but a ref or a tag, so its content is kept as a blob. It hashes to the same id again.
		p.entries[tags[i]] = entry{fileMode, p.add(git.Object{Type: proof.BlobObject, Content: tag.Content})}
		targets[i] = git.ParseTag(tag.Content).Object
	}
	return targets, err
}

func (p *parcel) add(object git.Object) proof.ID {
	p.objects = append(p.objects, object)
	return p.hash.ID(object)
}

func (p *parcel) tree() git.Object {
	tree := git.Object{Type: proof.TreeObject}
	for _, name := range slices.Sorted(maps.Keys(p.entries)) {
		e := p.entries[name]
		tree.Content, _ = hex.AppendDecode(fmt.Appendf(tree.Content, "%s %s\x00", e.mode, name), []byte(e.id)) // An ID is hex.
	}
	return tree
}

func commit(tree proof.ID, parents []proof.ID, seconds int64, message []byte) git.Object {
	content := append(fmt.Appendf(nil, "tree %s\n", tree), git.Lines("parent ", parents)...)
	content = fmt.Appendf(content, "author %[1]s <%[2]s> %[3]d +0000\ncommitter %[1]s <%[2]s> %[3]d +0000\n\n%[4]s", name, email, seconds, message)
	return git.Object{Type: proof.CommitObject, Content: content}
}

// anchor is the commit at which Ref rests. It holds nothing, and is the same every time.
func anchor(hash git.Hash) git.Object { return commit(hash.ID(emptyTree), nil, 1, []byte(subject)) }
