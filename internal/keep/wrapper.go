package keep

import (
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// maxParents is how many parents a wrapper has before wrappers are nested. git is slow on commits with far more.
const maxParents = 1000

const fileMode, treeMode = "100644", "40000"

var emptyTree = git.Object{Type: proof.TreeObject}

// wrapperBuilder collects what a wrapper holds.
type wrapperBuilder struct {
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
	b := &wrapperBuilder{hash: repo.Hash, entries: map[string]entry{}}
	if err := b.addTips(ctx, repo, tips); err != nil {
		return "", nil, err
	}
	now := time.Now().Unix()
	parents := slices.Compact(slices.Sorted(slices.Values(b.commits)))
	if len(parents) > maxParents {
		// git queues each parent in a list that it searches from the newest, so in any other order every gc would take
		// quadratic time for as long as the tips are kept.
		if err := repo.Common().SortByDate(ctx, parents); err != nil {
			return "", nil, err
		}
	}
	for len(parents) > maxParents {
		var inner []proof.ID
		for group := range slices.Chunk(parents, maxParents) {
			inner = append(inner, b.add(commit(b.hash.ID(emptyTree), group, now, []byte(subject))))
		}
		parents = inner
	}
	wrapper := b.add(commit(b.add(b.tree()), parents, now, message(tips)))
	return wrapper, b.objects, nil
}

func (b *wrapperBuilder) addTips(ctx context.Context, repo *git.Repo, tips []Tip) error {
	borrows, err := hasAlternates(repo)
	if borrows {
		return b.addPack(ctx, repo, tips)
	}
	var rest []proof.ID
	for _, tip := range tips {
		if tip.IsCommit {
			b.commits = append(b.commits, tip.ID)
		} else {
			rest = append(rest, tip.ID)
		}
	}
	for len(rest) > 0 && err == nil {
		rest, err = b.addObjects(ctx, repo.Common(), slices.Compact(slices.Sorted(slices.Values(rest))))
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
func (b *wrapperBuilder) addObjects(ctx context.Context, g git.Git, ids []proof.ID) ([]proof.ID, error) {
	types, err := g.Types(ctx, ids)
	if err != nil {
		return nil, err
	}
	var tags []proof.ID
	for i, id := range ids {
		switch types[i] {
		case proof.CommitObject:
			b.commits = append(b.commits, id)
		case proof.TreeObject:
			b.entries[string(id)] = entry{treeMode, id}
		case proof.BlobObject:
			b.entries[string(id)] = entry{fileMode, id}
		case proof.TagObject:
			tags = append(tags, id)
		default:
			return nil, fmt.Errorf("object %s is missing", id)
		}
	}
	objects, err := g.ReadObjects(ctx, tags...)
	targets := make([]proof.ID, len(objects))
	for i, tag := range objects {
		// Nothing can point at a tag but a ref or a tag, so its content is kept as a blob. It hashes to the same id again.
		b.entries[string(tags[i])] = entry{fileMode, b.add(git.Object{Type: proof.BlobObject, Content: tag.Content})}
		targets[i] = git.ParseTag(tag.Content).Object
	}
	return targets, err
}

func (b *wrapperBuilder) add(object git.Object) proof.ID {
	b.objects = append(b.objects, object)
	return b.hash.ID(object)
}

func (b *wrapperBuilder) tree() git.Object {
	tree := git.Object{Type: proof.TreeObject}
	for _, name := range slices.Sorted(maps.Keys(b.entries)) {
		e := b.entries[name]
		tree.Content, _ = hex.AppendDecode(fmt.Appendf(tree.Content, "%s %s\x00", e.mode, name), []byte(e.id)) // An ID is hex.
	}
	return tree
}

func commit(tree proof.ID, parents []proof.ID, seconds int64, message []byte) git.Object {
	content := append(fmt.Appendf(nil, "tree %s\n", tree), git.Lines("parent ", parents)...)
	signature := fmt.Sprintf("%s <%s> %d +0000", authorName, authorEmail, seconds)
	content = fmt.Appendf(content, "author %[1]s\ncommitter %[1]s\n\n%s", signature, message)
	return git.Object{Type: proof.CommitObject, Content: content}
}

// anchor is the commit at which Ref rests. It holds nothing, and is the same every time.
func anchor(hash git.Hash) git.Object {
	return commit(hash.ID(emptyTree), nil, 1, []byte(subject))
}

func anchorID(hash git.Hash) proof.ID { return hash.ID(anchor(hash)) }
