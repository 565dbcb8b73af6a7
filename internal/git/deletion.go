package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// PushDeletion pushes the deletion of one ref and nothing else, without the clone's hooks and tracking refs. A rejection
// is no error. take, if set, sees each line that git prints as it arrives, and the lines that it takes are not in Said.
func (r *Repo) PushDeletion(ctx context.Context, m Remote, ref proof.RefName, take func(line string) (bool, error)) (Pushed, error) {
	g, target := r.pinned(m)
	g, flags := g.barePush()
	args := slices.Concat([]string{"push", "--porcelain", "--no-verify"}, flags, []string{"--", target, ":" + string(ref)})
	cmd, err := g.Configured("color.remote=never").command(ctx, args)
	if err != nil {
		return Pushed{}, err
	}
	stdout, stderr := &lineWriter{}, &lineWriter{take: take}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err = failure(ctx, args, cmd.Run(), &stderr.rest)
	_, rejected := parsePush(stdout.rest.String())
	if len(rejected) > 0 && ExitedWith(err, 1) {
		err = nil
	}
	return Pushed{Rejected: rejected, Said: Redact(stderr.rest.String())}, cmp.Or(stdout.err, stderr.err, err)
}

// maxSaid bounds what is held of a server's talk.
const maxSaid = 1 << 20

// lineWriter offers whole lines to take, and holds the rest.
type lineWriter struct {
	take    func(line string) (bool, error)
	partial []byte
	rest    bytes.Buffer
	// err is also kept here, since os/exec reports only that git then died of the closed pipe.
	err error
}

func (w *lineWriter) Write(data []byte) (int, error) {
	lines := strings.SplitAfter(string(w.partial)+string(data), "\n")
	w.partial = []byte(lines[len(lines)-1])
	for _, line := range lines[:len(lines)-1] {
		taken := false
		if w.take != nil && w.err == nil {
			taken, w.err = w.take(line)
		}
		if !taken {
			w.rest.WriteString(line)
		}
	}
	if w.err == nil && w.rest.Len()+len(w.partial) > maxSaid {
		w.err = errors.New("the server prints too much")
	}
	return len(data), w.err
}
