package command

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"guard.example/guard/install"
	"guard.example/guard/internal/action"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
)

func (p Process) verify() action.Command {
	return action.Command{
		Name: "verify", Synopsis: "[" + targetUsage + " | --remote NAME|URL]",
		Short: "Prove that git runs guard's hooks, and name each gap",
		Long: "Have git run the hooks on the deletion of a branch that does not exist, and see\n" +
			"that guard refuses it and git obeys. Nothing is changed. A gap is exit status 1.\n" +
			"With --agent, try the hook in that harness's settings, and say whether it is\n" +
			"trusted and when it was last called.",
		Example: "  guard verify\n  guard verify --server /srv/git\n  guard verify --agent codex\n" +
			"  guard verify --remote origin --junit >guard.xml",
		Danger: action.Safe, UsesRemotes: true,
		New: func(c *action.Call) action.Request {
			return &verifyRequest{targetRequest: targetRequest{session: p.session(c)}}
		},
	}
}

type verifyRequest struct {
	targetRequest
	remote string
	junit  bool
}

func (r *verifyRequest) Params() []action.Param {
	return append(r.targetRequest.Params(),
		action.Param{
			Name: "remote", ChoosesTarget: true, String: &r.remote, Complete: r.remotes,
			Help: "the server behind the remote `NAME`, or at a URL; needs an account that may start a push",
		},
		action.Param{Name: "junit", Bool: &r.junit, TerminalOnly: true, Help: "print JUnit XML"})
}

func (r *verifyRequest) Validate() error {
	if r.junit && r.call.Given["json"] {
		return errors.New("--junit and --json do not go together")
	}
	return cmp.Or(git.CheckURL(r.remote), r.targetRequest.Validate())
}

func (r *verifyRequest) Report(ctx context.Context) (action.Report, error) {
	all, err := r.coverage(ctx)
	coverage, skipped := all.SplitSkipped()
	if len(coverage) == 0 && err != nil {
		return nil, err
	}
	if gaps := notCovered(coverage); gaps != nil && ctx.Err() == nil {
		err = gaps
	}
	if !r.junit {
		return coverageReport{Checks: coverage, Skipped: skipped}, err
	}
	document, malformed := coverage.JUnit()
	return coverageReport{Checks: coverage, junit: document}, errors.Join(err, malformed)
}

func (r *verifyRequest) coverage(ctx context.Context) (install.Coverage, error) {
	if r.remote != "" {
		return r.askServer(ctx)
	}
	target, err := r.target(ctx)
	if err != nil {
		return nil, err
	}
	defer r.during("Verifying")()
	return target.Verify(ctx)
}

// askServer asks from the repository if there is one, whose config may say how to reach the server. A URL needs none.
func (r *verifyRequest) askServer(ctx context.Context) (install.Coverage, error) {
	defer r.during("Asking " + git.Redact(r.remote))()
	var coverage install.Coverage
	repo, err := r.open(ctx)
	if err == nil {
		coverage, err = install.Remote{Repo: repo, Name: r.remote}.Verify(ctx)
	}
	if git.IsURL(r.remote) && (repo == nil || errors.Is(err, git.ErrOtherHash)) {
		return install.URL{Git: r.Git, URL: r.remote}.Verify(ctx)
	}
	return coverage, err
}

// notCovered returns the failure that goes with gaps, or nil if there are none.
func notCovered(coverage install.Coverage) error {
	if gaps := len(coverage.Gaps()); gaps > 0 {
		return action.NotCovered.Fail("not covered: " + text.Count(gaps, "gap", "gaps"))
	}
	return nil
}

type coverageReport struct {
	Checks  install.Coverage `json:"checks"`
	Skipped install.Coverage `json:"skipped,omitempty"`
	// junit, if set, takes the place of the text.
	junit []byte
}

func (r coverageReport) Describe(page *action.Page) {
	if r.junit != nil {
		*page = append(*page, action.Block{Document: r.junit})
		return
	}
	for _, checks := range r.Checks.BySubject() {
		subject, gaps := action.Plain.Text(checks[0].Subject), checks.Gaps()
		if len(gaps) == 0 {
			var aspects []string
			for _, check := range checks {
				aspects = append(aspects, string(check.Aspect))
			}
			page.Line(action.Good.Text("ok "), subject, action.Dim.Text("("+strings.Join(aspects, ", ")+")"))
		} else {
			page.Line(action.Bad.Text("GAP"), subject)
		}
		for i, check := range gaps {
			page.Line(action.Plain.Text("    " + string(check.Aspect) + ": " + check.Gap.Problem))
			if i+1 == len(gaps) || gaps[i+1].Gap.Repair != check.Gap.Repair {
				page.Line(action.Plain.Text("    repair: " + check.Gap.Repair))
			}
		}
		for _, check := range checks {
			if check.Note != "" {
				page.Line(action.Plain.Text("    " + string(check.Aspect) + ": " + check.Note))
			}
		}
	}
	for _, check := range r.Skipped {
		page.Line(action.Plain.Text("skipped " + check.Subject + ": " + check.Note))
	}
}
