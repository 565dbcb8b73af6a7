package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"guard.example/guard/proof"
)

// Attempt is how a deletion ended that a hook was meant to veto. A veto is no error.
type Attempt struct {
	// Output holds what the hooks said. A hook manager may pass that on to either stream.
	Output
	// Vetoes counts the repositories in which the hook in question stopped the deletion.
	Vetoes int
}

const prePushVeto, preReceiveVeto = "failed to push some refs", "pre-receive hook declined"

// transactionVeto matches words that have changed between git's releases.
var transactionVeto = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`aborted by (the reference-transaction )?hook`)
})

// TryTransactionHook deletes a ref, unless the reference-transaction hook vetoes that.
func (g Git) TryTransactionHook(ctx context.Context, ref proof.RefName) (Attempt, error) {
	out, err := g.Feed(ctx, nil, "update-ref", "-d", string(ref))
	return attempt(out, err, err != nil && transactionVeto().Match(out.Stderr))
}

// TryPrePushHook has the pre-push hook judge the deletion of a ref. A dry run calls the hook and sends nothing, so
// the repository can stand in for a remote.
func (r *Repo) TryPrePushHook(ctx context.Context, ref proof.RefName) (Attempt, error) {
	// The variable overrules every protocol setting.
	out, reported, err := r.With("GIT_ALLOW_PROTOCOL=file").pushProbe(ctx, ref, "--dry-run", r.CommonDir)
	return attempt(out, err, reported == 0 && bytes.Contains(out.Stderr, []byte(prePushVeto)))
}

// TryPreReceiveHook deletes a ref as a push would, unless a hook vetoes that. It speaks to receive-pack as an HTTP
// server does, which saves a push, a shell and the list of all refs.
func (r *Repo) TryPreReceiveHook(ctx context.Context, ref proof.RefName) (Attempt, error) {
	zero := strings.Repeat("0", len(r.Hash.ID(Object{})))
	var request bytes.Buffer
	lines := pktline.NewEncoder(&request)
	command := fmt.Sprintf("%s %s %s\x00report-status object-format=%s\n", zero, zero, ref, r.Hash)
	if err := errors.Join(lines.EncodeString(command), lines.Flush()); err != nil {
		return Attempt{}, err
	}
	out, err := r.Configured("receive.autogc=false", "receive.updateServerInfo=false").
		Feed(ctx, request.Bytes(), "receive-pack", "--stateless-rpc", ".")
	if transactionVeto().Match(out.Stderr) {
		err = nil // The deletion got past this hook, and receive-pack died when the next one refused it.
	}
	return attempt(out, err, bytes.Contains(out.Stdout, []byte(preReceiveVeto)))
}

// TryRemotePreReceiveHook pushes the deletion of a ref to a remote with so many push URLs, and fails unless all answer.
func (g Git) TryRemotePreReceiveHook(ctx context.Context, remote string, urls int, ref proof.RefName) (Attempt, error) {
	// The clone's own pre-push would answer in the server's place, and a mirror takes no refspec.
	out, reported, err := g.withSetting("remote."+remote+".mirror", "false").pushProbe(ctx, ref, "--no-verify", remote)
	// A server whose reference-transaction hook vetoes hangs up without a report.
	if reported+len(transactionVeto().FindAll(out.Stderr, -1)) >= urls {
		err = nil
	}
	return Attempt{out, bytes.Count(out.Stdout, []byte(preReceiveVeto))}, err
}

// pushProbe pushes nothing else, whatever the user's config adds to a push. It counts git's reports on the ref.
func (g Git) pushProbe(ctx context.Context, ref proof.RefName, option, remote string) (out Output, reported int, err error) {
	g, flags := g.barePush()
	out, err = g.Feed(ctx, nil, slices.Concat([]string{"push", "--porcelain", option}, flags, []string{"--", remote, ":" + string(ref)})...)
	return out, bytes.Count(out.Stdout, []byte("\t:"+ref)), err
}

func attempt(out Output, err error, vetoed bool) (Attempt, error) {
	if vetoed {
		return Attempt{out, 1}, nil
	}
	return Attempt{out, 0}, err
}
