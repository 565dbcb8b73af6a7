package command

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/install"
	"guard.example/guard/internal/action"
	"guard.example/guard/internal/text"
)

func (p Process) install() action.Command {
	return action.Command{
		Name: "install", Synopsis: "[" + targetUsage + "]",
		Short: "Put guard's hooks in a clone, a server, a forge or a coding agent",
		Long: "Put guard's hooks in place, and then have git try them. Hooks that are there\n" +
			"already keep running. Run it again to repair an install.",
		Example: "  guard install\n  guard install --global ~/src\n  guard install --server /srv/git\n" +
			"  guard install --forge /etc/gitea/app.ini\n  guard install --agent claude",
		Danger: action.Mutating, Reversible: true, WritesWorkTree: true, TerminalOnly: true,
		New: func(c *action.Call) action.Request {
			return &hooksRequest{
				targetRequest: targetRequest{session: p.session(c)}, plan: install.Target.Install,
				effect:   action.Effect{Would: "would_install", Did: "installed"},
				question: "Install guard in", done: "Installed guard in", idle: "guard is already installed in",
			}
		},
	}
}

// hooksRequest is an install or an uninstall, with what differs between them. Each phrase is followed by the target.
type hooksRequest struct {
	targetRequest
	plan                 func(install.Target, context.Context) (*install.Plan, error)
	effect               action.Effect
	question, done, idle string
}

func (r *hooksRequest) Plan(ctx context.Context) (action.Plan, error) {
	target, err := r.target(ctx)
	if err != nil {
		return action.Plan{}, err
	}
	defer r.during("Looking")()
	plan, err := r.plan(target, ctx)
	if err != nil {
		return action.Plan{}, err
	}
	scope := changeReport{Changes: plan.Changes(), Gaps: plan.Gaps}
	question, outcome := r.question+" "+plan.Target+"?", r.done+" "+plan.Target+"."
	if !slices.ContainsFunc(scope.Changes, func(c install.Change) bool { return len(c.Steps) > 0 }) {
		question, outcome = "", r.idle+" "+plan.Target+"."
		if len(plan.Gaps) == 0 {
			scope.outcome = outcome
		}
	}
	effect := r.effect
	if len(plan.Gaps) > 0 {
		effect.Did = ""
	}
	apply := func(ctx context.Context) (action.Report, error) {
		defer r.during("Working")()
		changes, err := plan.Apply(ctx, r.operator())
		if err != nil && len(changes) == 0 {
			return nil, err
		}
		report := changeReport{Changes: changes, brief: len(changes) > fewChanges}
		if err == nil {
			report.Gaps, err = plan.Confirm(ctx)
		}
		if err = cmp.Or(err, notCovered(report.Gaps)); err == nil {
			report.outcome = outcome
		}
		return report, err
	}
	return action.Plan{
		Effect: effect, Target: plan.Target, Operator: string(r.operator()),
		Scope: scope, Question: question, WorkTree: plan.WorkTree, Apply: apply,
	}, nil
}

// fewChanges is how many repositories are worth listing file by file once the work is done.
const fewChanges = 3

// changeReport is what an install or an uninstall would change, or has changed.
type changeReport struct {
	Changes []install.Change `json:"changes"`
	// Gaps are what the hooks fail to cover although they are in place, or what keeps them from being put there.
	Gaps install.Coverage `json:"gaps,omitempty"`

	brief   bool
	outcome string
}

func (r changeReport) Describe(page *action.Page) {
	for _, change := range r.Changes {
		if r.brief {
			page.Line(action.Plain.Text(change.Subject+":"), action.Dim.Text(text.Count(len(change.Steps), "change", "changes")))
		} else {
			describeSteps(page, change.Steps)
		}
		for _, note := range change.Notes {
			page.Line(action.Plain.Text("note: " + note))
		}
	}
	coverageReport{Checks: r.Gaps}.Describe(page)
	if r.outcome != "" {
		page.Line(action.Good.Text(r.outcome))
	}
}

// describeSteps gives one line to a run of like steps in one directory, such as a dozen links.
func describeSteps(page *action.Page, steps []install.Step) {
	for len(steps) > 0 {
		first := steps[0]
		dir, path := filepath.Dir(first.Path), first.Path
		var names []string
		isAlike := func(s install.Step) bool {
			return s.Action == first.Action && s.What == first.What && filepath.Dir(s.Path) == dir
		}
		for ; len(steps) > 0 && isAlike(steps[0]); steps = steps[1:] {
			names = append(names, filepath.Base(steps[0].Path))
		}
		if len(names) > 1 {
			path = dir + "/{" + strings.Join(names, ",") + "}"
		}
		page.Line(action.Plain.Text(string(first.Action)), action.Plain.Text(path), action.Dim.Text("("+first.What+")"))
	}
}
