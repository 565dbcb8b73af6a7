package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (s *session) pushCommand() cli.Command {
	return cli.Command{
		Use:   "push [REMOTE [BRANCH]]",
		Short: "Push a rewritten branch under a proven, exact lease",
		Long: `Prove that replacing the remote's branch loses no work, and then push only if it
is still at that very tip. BRANCH is by default the current one, and REMOTE the
one that git push would use.`,
		Example:    "  guard push --dry-run\n  guard push origin fix-login",
		Danger:     cli.Destructive,
		Reversible: true,
		Args:       cobra.MaximumNArgs(2),
		Complete: func(ctx context.Context, args []string) []string {
			if len(args) == 0 {
				return s.remotes(ctx, args)
			}
			return s.refs(proof.Branch)(ctx, args)
		},
		Plan: func(ctx context.Context, args []string) (cli.Plan, error) {
			args = append(args, "", "")
			return s.planPush(ctx, args[0], args[1])
		},
	}
}

func (s *session) planPush(ctx context.Context, remote, name string) (cli.Plan, error) {
	g, err := s.gate(ctx, audit.Push)
	if err != nil {
		return cli.Plan{}, err
	}
	branch, err := localBranch(ctx, g.Repo, cmp.Or(name, string(git.Head)))
	if err != nil {
		return cli.Plan{}, err
	}
	remote, to := pushesTo(g.Repo.Config, remote, branch.Name)
	if g.Remote, err = destination(ctx, g.Repo, remote); err != nil {
		return cli.Plan{}, err
	}
	push := lease.Push{Gate: g, Branch: branch.Name, Update: proof.Update{Ref: to, New: branch.ID}}
	d, err := push.Prove(ctx)
	if err != nil {
		return cli.Plan{}, err
	}
	plan := cli.Plan{
		Effect: cli.Update,
		Target: g.Remote.String(),
		Scope:  newPushReport("Would push", g.Remote, d),
		Apply: func(ctx context.Context) (cli.Report, error) {
			d, err := push.Send(ctx)
			if err != nil {
				return nil, err
			}
			return newPushReport("Pushed", g.Remote, d), nil
		},
	}
	if push.Update.Old != push.Update.New {
		plan.Question = fmt.Sprintf("Update %s on %s?", to.Short(), g.Remote)
	}
	return plan, nil
}

func localBranch(ctx context.Context, repo *git.Repo, name string) (proof.Ref, error) {
	refs, err := namedRefs(ctx, repo, []string{name})
	if _, unknown := errors.AsType[*cli.Failure](err); unknown && name == string(git.Head) {
		return proof.Ref{}, cli.Usage.Fail("HEAD is on no branch; name the remote and the branch to push")
	}
	if err != nil {
		return proof.Ref{}, err
	}
	if refs[0].Name.Kind() != proof.Branch {
		return proof.Ref{}, cli.Usage.Fail(text.Escape(name) + " is not a local branch")
	}
	return refs[0], nil
}

// pushesTo returns the remote, unless one is given, and the ref there, as git push chooses them.
func pushesTo(config git.Config, remote string, branch proof.RefName) (string, proof.RefName) {
	section := "branch." + branch.Short()
	upstream := config.Value(section + ".remote")
	remote = cmp.Or(remote, config.Value(section+".pushremote"), config.Value("remote.pushdefault"), upstream, "origin")
	if remote == upstream && slices.Contains([]string{"upstream", "tracking"}, config.Value("push.default")) {
		return remote, cmp.Or(proof.RefName(config.Value(section+".merge")), branch)
	}
	return remote, branch
}

type pushReport struct {
	Remote string         `json:"remote"`
	Refs   []verdictEntry `json:"refs"`
	verb   string
}

func newPushReport(verb string, remote git.Remote, d gate.Decision) pushReport {
	changes := slices.DeleteFunc(slices.Clone(d.Verdicts), func(v proof.Verdict) bool { return v.Update.Old == v.Update.New })
	return pushReport{Remote: remote.String(), Refs: verdictEntries(d.Wording(), changes), verb: verb}
}

func (p pushReport) Print(page *cli.Page) {
	for _, e := range p.Refs {
		page.Line(cli.Plain(fmt.Sprintf("%s %s to %s: %s -> %s", p.verb, e.Ref.Short(), p.Remote, cmp.Or(e.Old.Short(), "(new)"), e.New.Short())))
		page.Line(cli.Plain("Proof:"), proofCell(e.Proof), cli.Plain("("+e.Evidence+")"))
	}
	if len(p.Refs) == 0 {
		page.Line(cli.Plain(p.Remote + " is up to date."))
	}
}
