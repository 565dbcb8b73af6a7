package proof_test

import (
	"context"
	"fmt"
	"os"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
)

// List the refs of the current repository whose work is in the default branch.
func ExampleCheck() {
	ctx := context.Background()
	history := gitrepo.Open(".", os.Environ())
	defer history.Close()
	refs, err := history.Refs(ctx)
	if err != nil {
		fmt.Println(err)
		return
	}
	side := proof.Side{Place: proof.Clone, Refs: refs, Remotes: []string{"origin"}}
	verdicts, err := proof.Check(ctx, history, side, refs)
	if err != nil {
		fmt.Println("some refs are undecided:", err)
	}
	for _, v := range verdicts {
		if v.Proof.Contains() {
			fmt.Println(v.Update.Ref, "is in", v.Witness.Name)
		}
	}
}
