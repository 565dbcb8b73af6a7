package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/lease"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

func (p Process) push() action.Command {
	return action.Command{
		Name: "push", Synopsis: "[REMOTE [BRANCH]]",
		Short: "Push a rewritten branch under a proven, exact lease",
		Long: `Prove that replacing the remote's branch loses no work, and then push only if it
is still at that very tip. BRANCH is by default the current one, and REMOTE the
one that git push would use. The branch goes where git push would send it.`,
		Example: "  guard push --dry-run\n  guard push origin fix-login",
		Danger:  action.Destructive, Reversible: true, UsesRemotes: true,
		New: func(c *action.Call) action.Request { return &pushRequest{session: p.session(c)} },
	}
}

type pushRequest struct {
	*session
	remote, branch string
}

func (r *pushRequest) Params() []action.Param {
	return []action.Param{
		{Name: "remote", Positional: true, String: &r.remote, Complete: r.remotes},
		{Name: "branch", Positional: true, String: &r.branch, Complete: r.refs(proof.Branch)},
	}
}

func (r *pushRequest) Validate() error {
	if strings.Contains(r.branch, ":") {
		return errors.New(r.branch + " is a refspec; name a local branch")
	}
	return nil
}

func (r *pushRequest) Plan(ctx context.Context) (action.Plan, error) {
	g, err := r.gate(ctx, audit.Push)
	if err != nil {
		return action.Plan{}, err
	}
	branch, err := localBranch(ctx, g.Repo, cmp.Or(r.branch, string(git.Head)))
	if err != nil {
		return action.Plan{}, err
	}
	if g.Remote, err = destination(ctx, g.Repo, cmp.Or(r.remote, g.Repo.Config.PushRemote(branch.Name))); err != nil {
		return action.Plan{}, err
	}
	to, err := pushesTo(ctx, g.Repo, g.Remote, branch.Name, r.branch)
	if err != nil {
		return action.Plan{}, cmp.Or(r.branchInPlaceOfRemote(ctx, g.Repo), err)
	}
	push := lease.Push{Gate: g, Branch: branch.Name, Update: proof.Update{Ref: to, New: branch.ID}}
	d, err := push.Prove(ctx)
	if err != nil {
		return action.Plan{}, err
	}
	plan := action.Plan{
		Effect: action.Effect{Would: "would_update", Did: "updated"}, Target: g.Remote.String(), Operator: string(g.Operator),
		Scope: newPushReport("Would push", g.Remote, d),
		Apply: func(ctx context.Context) (action.Report, error) {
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

// branchInPlaceOfRemote explains the failure of guard push BRANCH, and otherwise returns nil.
func (r *pushRequest) branchInPlaceOfRemote(ctx context.Context, repo *git.Repo) error {
	if r.remote == "" || r.branch != "" || slices.Contains(repo.Config.Remotes(), r.remote) {
		return nil
	}
	if branch, err := localBranch(ctx, repo, r.remote); err == nil {
		return fmt.Errorf("%s is a branch, and the remote comes first: guard push %s %[1]s",
			text.Quote(r.remote), text.Quote(repo.Config.PushRemote(branch.Name)))
	}
	return nil
}

func localBranch(ctx context.Context, repo *git.Repo, name string) (proof.Ref, error) {
	refs, err := namedRefs(ctx, repo, []string{name})
	switch _, unknown := errors.AsType[*action.Failure](err); {
	case unknown && name == string(git.Head):
		if unborn, _ := repo.SymbolicRef(ctx, git.Head); unborn != "" { // namedRefs has just read it without an error.
			return proof.Ref{}, action.Usage.Fail(text.Escape(unborn.Short()) + " has no commit yet")
		}
		return proof.Ref{}, action.Usage.Fail("HEAD is on no branch; name the remote and the branch to push")
	case err != nil:
		return proof.Ref{}, err
	case refs[0].Name.Kind() != proof.Branch:
		return proof.Ref{}, action.Usage.Fail(text.Escape(name) + " is not a local branch")
	}
	return refs[0], nil
}

// pushesTo returns the ref of the remote that git push would update, given the same words. typed is the branch as the
// user named it, if at all.
func pushesTo(ctx context.Context, repo *git.Repo, remote git.Remote, branch proof.RefName, typed string) (proof.RefName, error) {
	if repo.Config.PushesUnderOwnName(branch, remote.Name) {
		return branch, nil
	}
	// Where git push would only ask for an upstream, there is one name to choose from.
	unmapped := repo.Config.Value("branch."+branch.Short()+".merge") == "" && repo.Config.Value("remote."+remote.Name+".push") == "" &&
		!slices.Contains([]string{"nothing", "matching"}, repo.Config.Value("push.default"))
	var words []proof.RefName
	switch {
	case typed == string(git.Head):
		words = append(words, git.Head)
	case typed != "" || unmapped:
		words = append(words, branch)
	}
	mappings, err := repo.WouldPush(ctx, remote, words...)
	if err != nil {
		advice := ""
		if len(words) == 0 {
			advice = "\nif git push cannot choose either, name the remote and the branch"
		}
		return "", fmt.Errorf("cannot tell where %s goes on %s: %w%s", branch.Short(), remote, err, advice)
	}
	mappings = slices.DeleteFunc(mappings, func(m git.PushMapping) bool { return m.From != branch && m.From != git.Head })
	if len(mappings) != 1 {
		return "", action.Usage.Fail(text.Escape(fmt.Sprintf("git push would send %s to %s of %s; name the remote and the branch to push",
			branch.Short(), text.Count(len(mappings), "ref", "refs"), remote)))
	}
	return mappings[0].To, nil
}

type pushReport struct {
	Remote string `json:"remote"`
	verdicts
	verb string
}

func newPushReport(verb string, remote git.Remote, d gate.Decision) pushReport {
	changes := slices.DeleteFunc(slices.Clone(d.Verdicts), func(v proof.Verdict) bool { return v.Update.Old == v.Update.New })
	return pushReport{Remote: remote.String(), verdicts: newVerdicts(explain.WordingOf(d), changes), verb: verb}
}

func (p pushReport) Describe(page *action.Page) {
	for _, e := range p.Refs {
		old := cmp.Or(e.Old.Short(), "(new)")
		page.Line(action.Plain.Text(fmt.Sprintf("%s %s to %s: %s -> %s", p.verb, e.Ref.Short(), p.Remote, old, e.New.Short())))
		page.Line(action.Plain.Text("Proof:"), proofCell(e.Proof), action.Plain.Text("("+e.Evidence+")"))
	}
	if len(p.Refs) == 0 {
		page.Line(action.Plain.Text(p.Remote + " is up to date."))
	}
}
