package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"io"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Most hooks ask about a few commits, and git takes longer to start than to answer that. So one cat-file serves every
// small question. Whatever is large, or not just as git writes it, goes to the git that is made for the question.

// maxSmallAnswer is how many bytes the objects of one small question may have together.
const maxSmallAnswer = 1 << 20

// readSmall returns each object, or the zero Object if there is none. It fails if they are large or damaged, and in a
// partial clone, which would fetch each one by itself.
func (r *Repo) readSmall(ctx context.Context, ids ...proof.ID) (objects []git.Object, ok bool) {
	if len(ids) >= manyBlobs || r.config == nil || isPartial(r.config) {
		return nil, false
	}
	if len(ids) == 0 {
		return nil, true
	}
	err := r.contents.ask(ctx, git.Lines("", ids), func(answers *bufio.Reader) error {
		answers = bufio.NewReader(io.LimitReader(answers, maxSmallAnswer))
		for range ids {
			object, err := git.ReadBatched(answers, maxSmallAnswer, nil)
			if err != nil {
				return errors.New("not read") // Given an end of file, ask would wait for git to end too.
			}
			objects = append(objects, object)
		}
		return nil
	})
	return objects, err == nil
}
