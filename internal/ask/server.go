package ask

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Greet returns what pre-receive says to a push that names a ticket, and "" for any other.
func Greet(updates []proof.Update) (string, error) {
	switch {
	case !slices.ContainsFunc(updates, func(u proof.Update) bool { _, found := ticketIn(u); return found }):
		return "", nil
	case len(updates) > 1:
		// Gitea lets a whole push pass on the right to write its first branch, which a pull request can grant.
		return "", errors.New("a name that starts with " + ticketPrefix + " must be pushed alone")
	}
	return greeting, nil
}

const (
	ticketFilePrefix = "ticket-"
	// ticketLifetime leaves the user time to type a password again.
	ticketLifetime = 5 * time.Minute
)

func ticketFile(repo *git.Repo, t ticket) string {
	return ticketFilePrefix + state.Name(string(t), string(audit.Pusher(repo.Env)))
}

// NoteTicket stores the ticket that a push's transaction names, and reports whether it names one.
func NoteTicket(repo *git.Repo, updates []proof.Update) (bool, error) {
	if len(updates) != 1 {
		return false, nil
	}
	t, found := ticketIn(updates[0])
	if !found {
		return false, nil
	}
	dir := state.In(repo.CommonDir)
	entries, _ := os.ReadDir(string(dir)) // What is missed here, a later run finds.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ticketFilePrefix) && !dir.Fresh(entry.Name(), ticketLifetime) {
			_ = os.Remove(dir.Path(entry.Name()))
		}
	}
	return true, dir.Write(ticketFile(repo, t), nil)
}

// takeTicket reports whether the pusher has a ticket, and uses it up.
func takeTicket(repo *git.Repo, t ticket) bool {
	dir, name := state.In(repo.CommonDir), ticketFile(repo, t)
	fresh := dir.Fresh(name, ticketLifetime)
	return os.Remove(dir.Path(name)) == nil && fresh
}

// IsQuestion reports whether a push is a question.
func IsQuestion(push []proof.Update) bool {
	return len(push) == 1 && push[0].Old == "" && push[0].Deletes() && strings.HasPrefix(string(push[0].Ref), questionPrefix)
}

// Answer writes the answer to a question for the client. The push must then be declined.
func Answer(ctx context.Context, repo *git.Repo, asked proof.RefName, client io.Writer) error {
	a, err := answerTo(ctx, repo, asked)
	if err != nil {
		a = answer{Failure: failureOf(err)}
	}
	data, err := a.encode()
	if err == nil && len(data) > maxAnswer {
		data, err = answer{Failure: failureOf(errTooLarge)}.encode()
	}
	if err != nil {
		return err
	}
	out := bufio.NewWriter(client)
	for part := range slices.Chunk(data, 3000) {
		fmt.Fprintf(out, "guard: %s%s\n", dataPrefix, base64.StdEncoding.EncodeToString(part))
	}
	fmt.Fprintf(out, "guard: %s\n", endOfData)
	return out.Flush()
}

var errTooLarge = fmt.Errorf("the answer is over the limit of %d MiB; "+
	"try again in a full clone that has just fetched, or ask the server's admin", maxAnswer>>20)

func (a answer) encode() ([]byte, error) {
	data, err := json.Marshal(a)
	data = append(data, '\n')
	if a.Tip != nil {
		data = append(data, a.Tip.pack...)
	}
	return data, err
}

func answerTo(ctx context.Context, repo *git.Repo, asked proof.RefName) (answer, error) {
	word, encoded, _ := strings.Cut(strings.TrimPrefix(string(asked), questionPrefix), "/")
	if !takeTicket(repo, ticket(word)) {
		return answer{}, errors.New("the server has not confirmed that this account may push. " +
			"That takes guard's reference-transaction hook there, and does not work in a namespace")
	}
	q, err := decodeQuestion(encoded)
	switch {
	case err != nil:
		return answer{}, err
	case q.Log != nil:
		log, err := readLog(ctx, repo, *q.Log)
		return answer{Log: &log}, err
	default:
		tip, err := findTip(ctx, repo, *q.Tip)
		return answer{Tip: tip}, err
	}
}

func readLog(ctx context.Context, repo *git.Repo, q audit.Query) (audit.Log, error) {
	if q.Limit < 1 || q.Limit > MaxRecords {
		q.Limit = MaxRecords
	}
	log, err := audit.Read(ctx, state.In(repo.CommonDir), q, func() (*git.Repo, error) { return repo, nil })
	return log.Shown(forge.Serves(repo.CommonDir)), err
}

func findTip(ctx context.Context, repo *git.Repo, q tipQuestion) (*Tip, error) {
	r, err := keep.PlanRestore(ctx, repo, string(q.RefOrID), string(q.As))
	if err != nil {
		return nil, err
	}
	have := slices.DeleteFunc(q.Have, func(id proof.ID) bool { return !isID(repo, id) })
	missing, err := repo.Offline().Missing(ctx, have)
	if err != nil {
		return nil, err
	}
	bases := slices.DeleteFunc(have, func(id proof.ID) bool { return missing[id] })
	tip := &Tip{Ref: r.Update.Ref, From: r.From, Others: r.Others, Bases: bases}
	if tip.pack, err = r.Pack(ctx, tip.Bases, maxAnswer); errors.Is(err, git.ErrPackTooLarge) {
		return nil, errTooLarge
	}
	return tip, err
}

// isID reports whether what the other end has sent is a whole id in this repository's format.
func isID(repo *git.Repo, sent proof.ID) bool {
	id, _ := proof.ParseID(string(sent))
	return id != "" && git.HashOf(id) == repo.Hash
}
