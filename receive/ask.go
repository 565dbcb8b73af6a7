package receive

import (
	"cmp"
	"context"

	"guard.example/guard/internal/ask"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/hook"
	"guard.example/guard/proof"
)

// answer deals with the pushes of guard log --remote and guard restore --remote, and reports whether this is one.
func answer(ctx context.Context, call hook.Call, updates []proof.Update) (bool, error) {
	if !ask.IsQuestion(updates) {
		greeting, err := ask.Greet(updates)
		if greeting != "" {
			call.Say(greeting)
		}
		return greeting != "" || err != nil, err
	}
	repo, err := git.Open(ctx, call.Git)
	if err == nil {
		err = ask.Answer(ctx, repo, updates[0].Ref, call.Out)
	}
	// The push is declined, so that no other hook takes it for a change.
	return true, cmp.Or[error](err, &explain.Refusal{Lines: []string{"question answered"}})
}
