package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// Types returns the type of each object, or the zero type if the repository lacks it.
func (g Git) Types(ctx context.Context, ids []proof.ID) ([]proof.ObjectType, error) {
	// A partial clone would ask its remote for each missing object, one by one.
	return catFile(ctx, g.WithoutLazyFetch(), "--batch-check", ids, func(answers *bufio.Reader) (proof.ObjectType, error) {
		kind, _, err := readHeader(answers)
		return kind, err
	})
}

// Sizes returns the size of each object, or -1 if the repository lacks it.
func (g Git) Sizes(ctx context.Context, ids []proof.ID) ([]int, error) {
	return catFile(ctx, g.WithoutLazyFetch(), "--batch-check", ids, func(answers *bufio.Reader) (int, error) {
		kind, size, err := readHeader(answers)
		if kind == "" {
			return -1, err
		}
		return size, err
	})
}

// Missing tells which of the objects the repository lacks.
func (g Git) Missing(ctx context.Context, ids []proof.ID) (map[proof.ID]bool, error) {
	types, err := g.Types(ctx, ids)
	missing := make(map[proof.ID]bool, len(types))
	for i, kind := range types {
		missing[ids[i]] = kind == ""
	}
	return missing, err
}

// ReadObjects returns each object, or the zero Object if there is none. An id may have a suffix, such as :PATH.
func (g Git) ReadObjects(ctx context.Context, ids ...proof.ID) ([]Object, error) {
	return catFile(ctx, g, "--batch", ids, func(answers *bufio.Reader) (Object, error) { return ReadBatched(answers, math.MaxInt, nil) })
}

// VisitObjects is ReadObjects for more than should be in memory at once. visit must not keep the content.
func (g Git) VisitObjects(ctx context.Context, ids []proof.ID, visit func(proof.ID, Object)) error {
	if len(ids) == 0 {
		return nil
	}
	process, err := g.Start(ctx, "cat-file", "--batch", "--buffer")
	if err != nil {
		return err
	}
	defer process.Close()
	process.SendLast(Lines("", ids))
	var object Object
	for _, id := range ids {
		if object, err = ReadBatched(process.Stdout, math.MaxInt, object.Content); err != nil {
			return process.Explain(err)
		}
		visit(id, object)
	}
	return process.Wait()
}

// catFile asks one git about all the names, and reads an answer for each.
func catFile[Name ~string, T any](ctx context.Context, g Git, mode string, names []Name, read func(*bufio.Reader) (T, error)) ([]T, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := g.Feed(ctx, Lines("", names), "cat-file", mode, "--buffer")
	if err != nil {
		return nil, err
	}
	values, answers := make([]T, len(names)), bufio.NewReader(bytes.NewReader(out.Stdout))
	for i := range values {
		if values[i], err = read(answers); err != nil {
			return nil, fmt.Errorf("cannot read git's answer: %w", err)
		}
	}
	return values, nil
}

// ReadBatched reads one answer of git cat-file --batch, into buffer if that is large enough.
// A missing object has the zero type, and one of more than limit bytes a nil content.
func ReadBatched(answers *bufio.Reader, limit int, buffer []byte) (Object, error) {
	kind, size, err := readHeader(answers)
	if kind == "" || err != nil {
		return Object{}, err
	}
	if size > limit {
		_, err = io.CopyN(io.Discard, answers, int64(size)+1)
		return Object{Type: kind}, err
	}
	content := slices.Grow(buffer[:0], size+1)[:size+1] // A newline follows the content.
	_, err = io.ReadFull(answers, content)
	return Object{Type: kind, Content: content[:size]}, err
}

func readHeader(answers *bufio.Reader) (proof.ObjectType, int, error) {
	line, err := answers.ReadString('\n')
	if err != nil || strings.HasSuffix(line, " missing\n") {
		return "", 0, err
	}
	if fields := strings.Fields(line); len(fields) == 3 {
		if size, err := strconv.Atoi(fields[2]); err == nil && size >= 0 && size < math.MaxInt {
			return proof.ObjectType(fields[1]), size, nil
		}
	}
	return "", 0, fmt.Errorf("%.80q describes no object", line)
}

// ParseParents returns the parents that a commit names, if its header starts just as git writes it.
func ParseParents(commit Object) (parents []proof.ID, ok bool) {
	var tree proof.ID
	for line := range strings.SplitSeq(string(commit.Content), "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch id, _ := proof.ParseID(value); {
		case key == "tree" && tree == "" && id != "":
			tree = id
		case key == "parent" && tree != "" && len(id) == len(tree):
			parents = append(parents, id)
		default:
			return parents, key == "author" && tree != "" && commit.Type == proof.CommitObject
		}
	}
	return nil, false
}

// Tag is an annotated tag.
type Tag struct {
	// Object is what it tags, or zero if the tag is malformed.
	Object proof.ID
	// Message lacks the signature, which differs whenever the tag is made anew.
	Message string
}

// ParseTag reads the content of a tag object.
func ParseTag(content []byte) Tag {
	header, message, _ := strings.Cut(string(content), "\n\n")
	first, _, _ := strings.Cut(header, "\n")
	object, _ := proof.ParseID(strings.TrimPrefix(first, "object "))
	// As in git, the signature starts at the last line that opens one.
	end := -1
	for _, kind := range [...]string{"PGP SIGNATURE", "PGP MESSAGE", "SSH SIGNATURE", "SIGNED MESSAGE"} {
		end = max(end, strings.LastIndex("\n"+message, "\n-----BEGIN "+kind+"-----"))
	}
	if end >= 0 {
		message = message[:end]
	}
	return Tag{Object: object, Message: message}
}

// ObjectsBetween lists the objects that a tip needs, beyond those that git sees the bases to have.
func (g Git) ObjectsBetween(ctx context.Context, bases []proof.ID, tip proof.ID) (ids []proof.ID, _ error) {
	out, err := g.Feed(ctx, append(Lines("^", bases), tip+"\n"...), "rev-list", "--objects", "--no-object-names", "--stdin")
	for id := range strings.FieldsSeq(string(out.Stdout)) {
		ids = append(ids, proof.ID(id))
	}
	return ids, err
}

func readAnswer(answers *bufio.Reader) (string, error) { return answers.ReadString('\n') }
