package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/install"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/text"
)

func (s *session) installCommand() cli.Command {
	var flags targetFlags
	return cli.Command{
		Use:   "install [" + targetUsage + "]",
		Short: "Put guard's hooks in a clone, on a server or on a forge",
		Long: "Put guard's hooks in place, and then have git try them. Hooks that are there\n" +
			"already keep running. Run it again to repair an install.",
		Example: "  guard install\n  guard install --global ~/src\n  guard install --server /srv/git\n  guard install --forge /etc/gitea/app.ini",
		Danger:  cli.Mutating, Reversible: true, WritesWorkTree: true,
		Args: flags.check, Flags: flags.declare,
		Plan: func(ctx context.Context, args []string) (cli.Plan, error) {
			return s.planHooks(ctx, &flags, args, hookWork{
				plan: install.Target.Install, effect: cli.Install,
				question: "Install guard in", done: "Installed guard in", idle: "guard is already installed in",
			})
		},
	}
}

// hookWork is what differs between install and uninstall. Each phrase is followed by the target.
type hookWork struct {
	plan                 func(install.Target, context.Context) (*install.Plan, error)
	effect               cli.Effect
	question, done, idle string
}

func (s *session) planHooks(ctx context.Context, flags *targetFlags, args []string, work hookWork) (cli.Plan, error) {
	target, err := s.target(ctx, flags, args)
	if err != nil {
		return cli.Plan{}, err
	}
	defer target.during("Looking")()
	plan, err := work.plan(target, ctx)
	if err != nil {
		return cli.Plan{}, err
	}
	scope := changeReport{Changes: plan.Changes()}
	question, outcome := work.question+" "+plan.Target+"?", work.done+" "+plan.Target+"."
	if !slices.ContainsFunc(scope.Changes, func(c install.Change) bool { return len(c.Steps) > 0 }) {
		question, outcome = "", work.idle+" "+plan.Target+"."
		scope.outcome = outcome
	}
	apply := func(ctx context.Context) (cli.Report, error) {
		defer target.during("Working")()
		changes, err := plan.Apply(ctx, s.operator())
		if err != nil && len(changes) == 0 {
			return nil, err
		}
		report := changeReport{Changes: changes, brief: len(changes) > fewChanges}
		if err == nil {
			report.Gaps, err = plan.Confirm(ctx)
		}
		if err == nil {
			err = notCovered(report.Gaps)
		}
		if err == nil {
			report.outcome = outcome
		}
		return report, err
	}
	return cli.Plan{Effect: work.effect, Target: plan.Target, Scope: scope, Question: question, WorkTree: plan.WorkTree, Apply: apply}, nil
}

// fewChanges is how many repositories are worth listing file by file once the work is done.
const fewChanges = 3

// changeReport is what an install or an uninstall would change, or has changed.
type changeReport struct {
	Changes []install.Change `json:"changes"`
	// Gaps are what the hooks fail to cover although they are in place.
	Gaps install.Coverage `json:"gaps,omitempty"`

	brief   bool
	outcome string
}

func (r changeReport) Print(page *cli.Page) {
	for _, change := range r.Changes {
		if r.brief {
			page.Line(cli.Plain(change.Subject+":"), cli.Dim(text.Count(len(change.Steps), "change", "changes")))
		} else {
			printSteps(page, change.Steps)
		}
		for _, note := range change.Notes {
			page.Line(cli.Plain("note: " + note))
		}
	}
	coverageReport{Checks: r.Gaps}.Print(page)
	if r.outcome != "" {
		page.Line(cli.Good(r.outcome))
	}
}

// printSteps gives one line to a run of like steps in one folder, such as a dozen links.
func printSteps(page *cli.Page, steps []install.Step) {
	for len(steps) > 0 {
		first := steps[0]
		folder, path := filepath.Dir(first.Path), first.Path
		var names []string
		for ; len(steps) > 0 && steps[0].Action == first.Action && steps[0].What == first.What && filepath.Dir(steps[0].Path) == folder; steps = steps[1:] {
			names = append(names, filepath.Base(steps[0].Path))
		}
		if len(names) > 1 {
			path = folder + "/{" + strings.Join(names, ",") + "}"
		}
		page.Line(cli.Plain(string(first.Action)), cli.Plain(path), cli.Dim("("+first.What+")"))
	}
}
