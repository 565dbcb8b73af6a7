package ask

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/probe"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// ErrNoRight means that a server has turned down even a push that changes nothing.
var ErrNoRight = errors.New("this account may not push there")

// Server is a remote that can be asked. Nothing that it says is trusted.
type Server struct {
	Repo   *git.Repo
	Remote git.Remote
}

// Log returns the server's records that a query picks, up to [MaxRecords].
func (s Server) Log(ctx context.Context, q audit.Query) (audit.Log, error) {
	a, _, err := s.ask(ctx, question{Log: &q})
	if err != nil {
		return audit.Log{}, err
	}
	if a.Log == nil {
		return audit.Log{}, s.malformed()
	}
	return *a.Log, nil
}

// deleteNothing pushes the deletion of a ref that does not exist, and returns what the server said.
func (s Server) deleteNothing(ctx context.Context, short string) (pushed git.Pushed, err error) {
	for _, kind := range ticketKinds {
		if pushed, err = s.Repo.PushDeletion(ctx, s.Remote, kind.Ref(short), nil); err != nil || len(pushed.Rejected) == 0 {
			return pushed, err
		}
	}
	return pushed, ErrNoRight
}

func (s Server) ask(ctx context.Context, q question) (a answer, pack []byte, _ error) {
	encoded, err := q.encode()
	if err != nil {
		return a, nil, err
	}
	t, err := s.ticket(ctx)
	if err != nil {
		return a, nil, err
	}
	var r reply
	pushed, err := s.Repo.PushDeletion(ctx, s.Remote, proof.RefName(questionPrefix+string(t)+"/"+encoded), r.take)
	if err != nil {
		return a, nil, s.failed(err)
	}
	header, pack, _ := bytes.Cut(r.data, []byte("\n"))
	switch {
	case !r.ended:
		return a, nil, fmt.Errorf("%s broke off its answer: %s", s.Remote, quoted(strings.Join(pushed.RemoteLines(), " ")))
	case json.Unmarshal(header, &a) != nil:
		return a, nil, s.malformed()
	case a.Failure != nil:
		a.Failure.Message = quoted(a.Failure.Message)
		return a, nil, fmt.Errorf("%s says: %w", s.Remote, a.Failure)
	}
	return a, pack, nil
}

// ticket shows the server that this account may push. No question goes to a server that has not offered to answer:
// the first release would log it as a refusal.
func (s Server) ticket(ctx context.Context) (ticket, error) {
	word := rand.Text()
	pushed, err := s.deleteNothing(ctx, ticketPrefix+word)
	switch {
	case err != nil && !errors.Is(err, ErrNoRight):
		return "", s.failed(err)
	case !strings.Contains(pushed.Said, "guard: "+greeting):
		return "", s.whySilent(ctx)
	case err != nil:
		return "", fmt.Errorf("%s shows what it has logged and kept only to those who may push, and %w", s.Remote, err)
	}
	return ticket(word), nil
}

func (s Server) whySilent(ctx context.Context) error {
	p := probe.New()
	switch pushed, err := s.Repo.PushDeletion(ctx, s.Remote, p.Ref(), nil); {
	case err != nil:
		return s.failed(err)
	case strings.Contains(pushed.Said, "guard: "+p.Answer(shim.PreReceive)):
		return fmt.Errorf("%s runs an older release of guard, which cannot be asked; "+
			"its admin can upgrade it, or run guard log and guard restore there", s.Remote)
	case strings.Contains(pushed.Said, "guard: "):
		return fmt.Errorf("guard does not work on %s: %s", s.Remote, quoted(strings.Join(pushed.RemoteLines(), " ")))
	}
	return fmt.Errorf("%s is not guarded: guard does not answer there, so it has no log and no kept tips to show", s.Remote)
}

func (s Server) failed(err error) error {
	return fmt.Errorf("cannot ask %s, which takes the right to push: %s", s.Remote, quoted(err.Error()))
}

func (s Server) malformed() error { return fmt.Errorf("the answer of %s is malformed", s.Remote) }

// quoted makes a server's words safe to print.
func quoted(words string) string { return text.Clip(text.Escape(words), 500) }

// reply collects the data of an answer.
type reply struct {
	data  []byte
	ended bool
}

// take reports whether a line of git's is part of the answer.
func (r *reply) take(line string) (_ bool, err error) {
	words, fromGuard := strings.CutPrefix(strings.TrimSpace(line), "remote: guard: ")
	encoded, isData := strings.CutPrefix(words, dataPrefix)
	switch {
	case !fromGuard || r.ended:
		return false, nil
	case isData:
		r.data, err = base64.StdEncoding.AppendDecode(r.data, []byte(encoded))
		if len(r.data) > maxAnswer {
			err = errTooLarge
		}
		return true, err
	}
	r.ended = words == endOfData
	return r.ended, nil
}
