package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard.example/guard/install"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/text"
)

type verifyFlags struct {
	targetFlags
	remote string
	junit  bool
}

func (v *verifyFlags) declare(flags *pflag.FlagSet) {
	v.targetFlags.declare(flags)
	flags.StringVar(&v.remote, "remote", "", "the server behind the remote `NAME`; needs the right to push")
	flags.BoolVar(&v.junit, "junit", false, "print JUnit XML")
}

func (v *verifyFlags) check(cmd *cobra.Command, args []string) error {
	if v.junit && v.flags.Changed("json") {
		return errors.New("--junit and --json do not go together")
	}
	return v.targetFlags.check(cmd, args)
}

func (s *session) verifyCommand() cli.Command {
	var flags verifyFlags
	return cli.Command{
		Use:   "verify [" + targetUsage + " | --remote NAME]",
		Short: "Prove that git runs guard's hooks, and name each gap",
		Long: "Have git run the hooks on the deletion of a branch that does not exist, and see\n" +
			"that guard refuses it and git obeys. Nothing is changed. A gap is exit status 1.",
		Example: "  guard verify\n  guard verify --server /srv/git\n  guard verify --remote origin --junit >guard.xml",
		Danger:  cli.Safe,
		Args:    flags.check, Flags: flags.declare,
		CompleteFlag: map[string]cli.Completer{"remote": s.remotes},
		Look: func(ctx context.Context, args []string) (cli.Report, error) {
			coverage, err := s.verify(ctx, &flags, args)
			if len(coverage) == 0 && err != nil {
				return nil, err
			}
			if gaps := notCovered(coverage); gaps != nil && ctx.Err() == nil {
				err = gaps
			}
			if !flags.junit {
				return coverageReport{Checks: coverage}, err
			}
			document, malformed := coverage.JUnit()
			return junitReport(document), errors.Join(err, malformed)
		},
	}
}

func (s *session) verify(ctx context.Context, flags *verifyFlags, args []string) (install.Coverage, error) {
	if flags.remote != "" {
		repo, err := s.open(ctx)
		if err != nil {
			return nil, err
		}
		defer s.console.Progress("Asking " + flags.remote).Stop()
		return install.Remote{Repo: repo, Name: flags.remote}.Verify(ctx)
	}
	target, err := s.target(ctx, &flags.targetFlags, args)
	if err != nil {
		return nil, err
	}
	defer target.during("Verifying")()
	return target.Verify(ctx)
}

// notCovered returns the failure that goes with gaps, or nil if there are none.
func notCovered(coverage install.Coverage) error {
	if gaps := len(coverage.Gaps()); gaps > 0 {
		return cli.NotCovered.Fail("not covered: " + text.Count(gaps, "gap", "gaps"))
	}
	return nil
}

type coverageReport struct {
	Checks install.Coverage `json:"checks"`
}

func (r coverageReport) Print(page *cli.Page) {
	for _, checks := range r.Checks.BySubject() {
		subject, gaps := cli.Plain(checks[0].Subject), checks.Gaps()
		if len(gaps) == 0 {
			var aspects []string
			for _, check := range checks {
				aspects = append(aspects, string(check.Aspect))
			}
			page.Line(cli.Good("ok "), subject, cli.Dim("("+strings.Join(aspects, ", ")+")"))
			continue
		}
		page.Line(cli.Bad("GAP"), subject)
		for i, check := range gaps {
			page.Line(cli.Plain("    " + string(check.Aspect) + ": " + check.Gap.Problem))
			if i+1 == len(gaps) || gaps[i+1].Gap.Repair != check.Gap.Repair {
				page.Line(cli.Plain("    repair: " + check.Gap.Repair))
			}
		}
	}
}

type junitReport []byte

func (r junitReport) Print(page *cli.Page) { page.Document(r) }
