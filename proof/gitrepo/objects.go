package gitrepo

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Objects implements [proof.History].
func (r *Repo) Objects(ctx context.Context, ids []proof.ID) ([]proof.Object, error) {
	types, err := r.types(ctx, ids)
	if err != nil {
		return nil, err
	}
	objects := make([]proof.Object, len(ids))
	var tags []*proof.Object
	for i, id := range ids {
		if types[i] != "" {
			objects[i] = proof.Object{Type: types[i], Peeled: id, PeeledType: types[i]}
		}
		if types[i] == proof.TagObject {
			tags = append(tags, &objects[i])
		}
	}
	return objects, r.peel(ctx, tags)
}

func (r *Repo) types(ctx context.Context, ids []proof.ID) (types []proof.ObjectType, _ error) {
	objects, ok := r.readSmall(ctx, ids...)
	if !ok {
		return r.git.Types(ctx, ids)
	}
	for _, object := range objects {
		types = append(types, object.Type)
	}
	return types, nil
}

// peel follows annotated tags, one level of all of them at a time.
func (r *Repo) peel(ctx context.Context, tags []*proof.Object) error {
	for len(tags) > 0 {
		ids := make([]proof.ID, len(tags))
		for i, tag := range tags {
			ids[i] = tag.Peeled
		}
		var targets []proof.ID
		err := r.read(ctx, ids, func(_ proof.ID, content []byte) {
			tag, object := git.ParseTag(content), tags[len(targets)]
			object.Messages, targets = append(object.Messages, tag.Message), append(targets, tag.Object)
		})
		if err != nil {
			return err
		}
		types, err := r.git.Types(ctx, targets)
		if err != nil {
			return err
		}
		for i, tag := range tags {
			tag.Peeled, tag.PeeledType = targets[i], types[i]
		}
		tags = slices.DeleteFunc(tags, func(tag *proof.Object) bool { return tag.PeeledType != proof.TagObject })
	}
	return nil
}

// Blobs implements [proof.History].
func (r *Repo) Blobs(ctx context.Context, ids []proof.ID, visit func(proof.ID, []byte)) error {
	if err := r.prefetchBlobs(ctx, ids); err != nil {
		return err
	}
	if len(ids) < manyBlobs {
		return r.read(ctx, ids, visit)
	}
	var visiting sync.Mutex
	reader := batchProcess{git: r.git.Configured("core.deltaBaseCacheLimit=32m"), args: []string{"cat-file", "--batch", "--buffer"}}
	return inParallel(ctx, len(ids), func(ctx context.Context, start, end int) error {
		return readObjects(ctx, reader.askOnce, ids[start:end], func(id proof.ID, content []byte) {
			visiting.Lock()
			defer visiting.Unlock()
			visit(id, content)
		})
	})
}

// manyBlobs is how many blobs are worth a git on each processor.
const manyBlobs = 256

// maxObjectSize is the size above which an object is not read into memory.
const maxObjectSize = 16 << 20

// read calls visit with the content of each object in order, or with nil if that is too large. visit must not keep it.
func (r *Repo) read(ctx context.Context, ids []proof.ID, visit func(proof.ID, []byte)) error {
	return readObjects(ctx, r.contents.ask, ids, visit)
}

func readObjects(ctx context.Context, ask askFunc, ids []proof.ID, visit func(proof.ID, []byte)) error {
	if len(ids) == 0 {
		return nil
	}
	var missing proof.ID
	var buffer []byte
	err := ask(ctx, git.Lines("", ids), func(answers *bufio.Reader) error {
		for _, id := range ids {
			object, err := git.ReadBatched(answers, maxObjectSize, buffer)
			if err != nil {
				return err
			}
			buffer = object.Content
			if object.Type == "" {
				missing = id
			} else if missing == "" {
				visit(id, object.Content)
			}
		}
		return nil
	})
	if err == nil && missing != "" {
		return fmt.Errorf("object %s is missing", missing)
	}
	return err
}
