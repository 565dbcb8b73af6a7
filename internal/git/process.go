package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Process is a git that stays running, to answer many questions or to be read only as far as needed.
type Process struct {
	// Stdout is git's output.
	Stdout *bufio.Reader

	stdin   io.WriteCloser
	stdout  io.Reader
	writing sync.WaitGroup
	stop    func()
	wait    func() error
}

const bufferSize = 64 << 10

// Start starts git. It runs until Close, or until ctx ends.
func (g Git) Start(ctx context.Context, args ...string) (*Process, error) {
	cmd, err := g.command(ctx, args)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err = cmp.Or(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, failure(ctx, args, err, &stderr)
	}
	// A child of git, such as a lazy fetch, can hold the pipe open after git has been told to end.
	unwatch := context.AfterFunc(ctx, func() { _ = stdout.Close() })
	return &Process{
		Stdout: bufio.NewReaderSize(stdout, bufferSize),
		stdin:  stdin,
		stdout: stdout,
		stop: func() {
			_ = stdin.Close()
			_ = cmd.Cancel()
		},
		wait: sync.OnceValue(func() error {
			unwatch()
			return failure(ctx, args, cmd.Wait(), &stderr)
		}),
	}, nil
}

// atomicWrite is the least that an empty pipe takes without blocking.
const atomicWrite = 512

// Send writes a request without waiting for git to read it, so that a long request cannot deadlock with its answer.
// The caller reads the whole answer before it sends again. A failed write shows there, as an early end.
func (p *Process) Send(request []byte) {
	p.writing.Wait()
	write := func() { _, _ = p.stdin.Write(request) }
	if len(request) <= atomicWrite {
		write()
		return
	}
	p.writing.Go(write)
}

// SendLast is Send for a git that answers only at the end of its input.
func (p *Process) SendLast(request []byte) {
	p.writing.Wait()
	p.writing.Go(func() {
		_, _ = p.stdin.Write(request)
		_ = p.stdin.Close()
	})
}

// Lead is how many bytes git may write before it has to wait for the reader.
type Lead int

// A short lead saves git the work for output that is never read. The long one is the most that Linux allows by default.
const (
	ShortLead Lead = 4 << 10
	UsualLead Lead = 64 << 10
	LongLead  Lead = 1 << 20
)

// RunAhead sets git's lead, where the system allows that.
func (p *Process) RunAhead(lead Lead) { resize(p.stdout, int(lead)) }

// Wait returns git's verdict after its output has been read to the end.
func (p *Process) Wait() error { return p.wait() }

// Explain ends the process after a failed read. If git died first, its complaint is the better error.
func (p *Process) Explain(read error) error {
	if !errors.Is(read, io.EOF) && !errors.Is(read, io.ErrUnexpectedEOF) {
		p.stop()
	}
	err := p.wait()
	if err == nil || ExitedWith(err, -1) {
		return fmt.Errorf("cannot read git's answer: %w", read)
	}
	return err
}

// Close ends the process. A nil Process is closed already.
func (p *Process) Close() {
	if p != nil {
		p.stop()
		_ = p.wait()
	}
}
