package command

import (
	"cmp"
	"context"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/onlyhere"
	"guard.example/guard/internal/text"
)

func (p Process) status() action.Command {
	return action.Command{
		Name:  "status",
		Short: "List the work that exists only in this clone",
		Long: `List what would be lost with this clone: the commits and archives that no remote
is known to have, the stashes, and the uncommitted paths of every work tree.
It goes by what the clone has fetched, and asks no remote.`,
		Example: "  guard status\n  guard status --json",
		Danger:  action.Safe,
		New:     func(c *action.Call) action.Request { return statusRequest{p.session(c)} },
	}
}

type statusRequest struct{ *session }

func (statusRequest) Params() []action.Param { return nil }

func (r statusRequest) Report(ctx context.Context) (action.Report, error) {
	repo, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	repo.Git = repo.Offline()
	defer r.during("Looking for work that is only here")()
	items, err := onlyhere.List(ctx, repo)
	if err != nil && len(items) == 0 {
		return nil, err // An empty list would say that nothing can be lost.
	}
	return statusReport{append([]onlyhere.Item{}, items...)}, err
}

type statusReport struct {
	OnlyHere []onlyhere.Item `json:"only_here"`
}

func (r statusReport) Describe(page *action.Page) {
	var rows [][]action.Cell
	for _, item := range r.OnlyHere {
		for _, what := range whatOf(item) {
			rows = append(rows, []action.Cell{
				action.Plain.Text(string(item.Kind)), action.Plain.Text(string(item.Ref)), action.Plain.Text(what),
			})
		}
	}
	page.Table([]string{"KIND", "REF", "WHAT"}, rows)
	if len(rows) == 0 {
		page.Line(action.Good.Text("No work exists only in this clone."))
	}
}

// whatOf returns one line for a ref, and one for each uncommitted path.
func whatOf(item onlyhere.Item) (lines []string) {
	if item.Kind == onlyhere.Uncommitted {
		for _, path := range item.Paths {
			lines = append(lines, item.WorkTree+"/"+path)
		}
		return lines
	}
	line := cmp.Or(item.Subject, item.Tip.Short())
	if item.Commits > 0 {
		line = text.Count(item.Commits, "commit", "commits") + ": " + line
	}
	if item.Submodule != "" {
		line += " (in " + item.Submodule + ")"
	}
	return []string{line}
}
