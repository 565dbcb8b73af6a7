package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (p Process) restore() action.Command {
	return action.Command{
		Name: "restore", Synopsis: "[--remote NAME] ID|REF",
		Short: "Bring back a branch or tag that guard let go",
		Long: `Recreate a branch or tag from a kept tip or an archive: the newest tip that REF
had here, or else on a remote, or the tip with the given ID. Other tips of that
ref are named if they hold more. Tips are kept for 30 days, and no existing ref
is ever overwritten. With --remote, the tip is one that a guarded server has
kept, and goes back there by an ordinary push.`,
		Example: "  guard restore fix-login\n  guard restore 9f2c1ab --as fix-login-before-rebase\n" +
			"  guard restore --remote origin fix-login",
		Danger: action.Mutating, Reversible: true, UsesRemotes: true,
		New: func(c *action.Call) action.Request { return &restoreRequest{session: p.session(c)} },
	}
}

type restoreRequest struct {
	*session
	refOrID, as, remote string
}

func (r *restoreRequest) Params() []action.Param {
	return []action.Param{
		{Name: "ref", Positional: true, Required: true, String: &r.refOrID, Complete: r.restorableRefs},
		{Name: "as", MayBeEmpty: true, String: &r.as, Help: "restore under this `NAME`"},
		{
			Name: "remote", ChoosesTarget: true, String: &r.remote, Complete: r.remotes,
			Help: "on the guarded server behind the remote `NAME`; needs the right to push",
		},
	}
}

func (r *restoreRequest) Plan(ctx context.Context) (action.Plan, error) {
	if r.remote != "" {
		return r.planOnRemote(ctx)
	}
	announce, err := r.enterForge(ctx)
	if err != nil {
		return action.Plan{}, err
	}
	repo, err := r.open(ctx)
	if err != nil {
		return action.Plan{}, err
	}
	restore, err := keep.PlanRestore(ctx, repo, unescaped(r.refOrID), unescaped(r.as))
	if err != nil {
		return action.Plan{}, err
	}
	refs := restoredRefs(restore.Update.Ref, restore.From, restore.Others)
	return action.Plan{
		Effect: creates, Target: repo.CommonDir, Operator: string(r.operator()),
		Scope: restoreReport{Refs: refs, verb: "Would restore"},
		Apply: func(ctx context.Context) (action.Report, error) {
			if err := restore.Apply(ctx); err != nil {
				return nil, err
			}
			unlogged := gate.Gate{Repo: repo, Surface: audit.Restore, Operator: r.operator()}.RecordFree(ctx, restore.Update)
			return restoreReport{Refs: refs, verb: "Restored"}, errors.Join(unlogged, announce(ctx, restore.Update))
		},
	}, nil
}

var creates = action.Effect{Would: "would_create", Did: "created"}

func (r *restoreRequest) planOnRemote(ctx context.Context) (action.Plan, error) {
	server, err := r.server(ctx, r.remote)
	if err != nil {
		return action.Plan{}, err
	}
	tip, err := server.Find(ctx, unescaped(r.refOrID), unescaped(r.as))
	if err != nil {
		return action.Plan{}, err
	}
	refs, remote := restoredRefs(tip.Ref, tip.From, tip.Others), server.Remote.String()
	return action.Plan{
		Effect: creates, Target: remote, Operator: string(r.operator()),
		Scope: restoreReport{Remote: remote, Refs: refs, verb: "Would restore"},
		Apply: func(ctx context.Context) (action.Report, error) {
			if err := server.Restore(ctx, tip); err != nil {
				return nil, err
			}
			g := gate.Gate{Repo: server.Repo, Remote: server.Remote, Surface: audit.Restore, Operator: r.operator()}
			return restoreReport{Remote: remote, Refs: refs, verb: "Restored"}, g.RecordFree(ctx, tip.Update())
		},
	}, nil
}

func restoredRefs(name proof.RefName, from keep.Source, others []keep.Other) []restoredRef {
	ref := restoredRef{Ref: name, sourceEntry: newSourceEntry(from), Others: []otherTip{}}
	for _, other := range others {
		ref.Others = append(ref.Others, otherTip{newSourceEntry(other.Source), other.Commits})
	}
	return []restoredRef{ref}
}

// restorableRefs completes the name of a ref that has a kept tip or an archive.
func (s *session) restorableRefs(ctx context.Context, args []string) []string {
	repo, err := s.open(ctx)
	if err != nil || len(args) > 0 {
		return nil
	}
	kept, _ := keep.Names(ctx, repo) // A completion has no way to complain.
	names := s.refs(proof.Archive)(ctx, nil)
	for _, name := range kept {
		names = append(names, shortName(name))
	}
	return names
}

type restoreReport struct {
	Remote string        `json:"remote,omitempty"`
	Refs   []restoredRef `json:"refs"`
	verb   string
}

type restoredRef struct {
	Ref proof.RefName `json:"ref"`
	sourceEntry
	Others []otherTip `json:"others"`
}

type otherTip struct {
	sourceEntry
	Commits int `json:"commits"`
}

// sourceEntry says where a tip comes from.
type sourceEntry struct {
	Tip     proof.ID      `json:"tip"`
	From    proof.RefName `json:"from"`
	Remote  string        `json:"remote,omitempty"`
	Earlier bool          `json:"earlier,omitempty"`
	Archive proof.RefName `json:"archive,omitempty"`
	KeptAt  time.Time     `json:"kept_at,omitzero"`
}

func newSourceEntry(s keep.Source) sourceEntry {
	e := sourceEntry{Tip: s.ID, From: s.Ref, Remote: s.Remote, Earlier: s.Earlier, Archive: s.Archive}
	if s.Archive == "" {
		e.KeptAt = s.Time
	}
	return e
}

// origin takes the words for where the tip was kept.
func (e sourceEntry) origin(keeper string) string {
	kept := "kept " + e.KeptAt.Local().Format(shortTime)
	nonRef := keep.Tip{Ref: e.From}.NonRef()
	switch {
	case e.Archive != "":
		return "the archive " + string(e.Archive)
	case e.From == "":
		return "a tip " + kept
	case e.Remote != "":
		return fmt.Sprintf("the tip of %s on %s, %s", shortName(e.From), e.Remote, kept)
	case e.Earlier:
		return fmt.Sprintf("an earlier tip of %s, %s", cmp.Or(nonRef, shortName(e.From)), kept)
	case nonRef != "":
		return nonRef + ", " + kept
	default:
		return fmt.Sprintf("the tip of %s %s, %s", shortName(e.From), keeper, kept)
	}
}

func (r restoreReport) Describe(page *action.Page) {
	at, keeper, command := "at", "in this repository", "guard restore"
	if r.Remote != "" {
		at, keeper, command = "on "+r.Remote+" at", "there", "guard restore --remote "+text.Quote(r.Remote)
	}
	for _, ref := range r.Refs {
		page.Line(action.Plain.Text(r.verb), action.Good.Text(string(ref.Ref)), action.Plain.Text(at), idCell(ref.Tip))
		page.Line(action.Plain.Text("It is " + ref.origin(keeper) + "."))
		if len(ref.Others) > 0 {
			page.Line(action.Plain.Text("Other tips hold commits that it lacks. " + command + " ID --as NAME brings one back:"))
		}
		for _, other := range ref.Others {
			more := text.Count(other.Commits, "commit", "commits") + " in " + other.origin(keeper)
			page.Line(action.Plain.Text(" "), idCell(other.Tip), action.Plain.Text(more))
		}
	}
}
