package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"guard.example/guard/proof"
)

// Mover is a git that waits for the values of one ref. It can start while their objects are still being written.
type Mover struct {
	name    proof.RefName
	started func() (*Process, error)
}

// StartMover starts git in the background. It takes no lock before Through.
func (g Git) StartMover(ctx context.Context, name proof.RefName, reason string) Mover {
	started := sync.OnceValues(func() (*Process, error) {
		return g.Start(ctx, "update-ref", "--create-reflog", "--no-deref", "-m", reason, "--stdin")
	})
	go func() { _, _ = started() }() // Through reports a failure.
	return Mover{name, started}
}

// Through sets the ref to each value in turn, so that its reflog holds them all. It can be called once.
func (m Mover) Through(values []proof.ID) error {
	process, err := m.started()
	if err != nil {
		return err
	}
	var input []byte
	for _, id := range values {
		input = fmt.Appendf(input, "start\nupdate %s %s\ncommit\n", m.name, id)
	}
	process.SendLast(input)
	answers, err := io.ReadAll(process.Stdout)
	if err = cmp.Or(process.Wait(), err); err == nil && bytes.Count(answers, []byte("commit: ok\n")) != len(values) {
		return fmt.Errorf("git update-ref answered %.80q", answers)
	}
	return err
}

// Close ends git, if Through has not.
func (m Mover) Close() {
	process, _ := m.started()
	process.Close()
}
