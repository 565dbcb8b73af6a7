// Command guard-receive is guard's hooks for a server. Run with no arguments, it is a pre-receive hook.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/hook"
	"guard.example/guard/internal/release"
	"guard.example/guard/receive"
)

const usage = `Usage: guard-receive [pre-receive | reference-transaction STATE]

guard's hooks for a server. git runs them; guard install --server and
guard install --forge put them in place.
`

func main() {
	switch args := os.Args[1:]; {
	case slices.Equal(args, []string{"--version"}):
		fmt.Println("guard-receive", release.Version())
	case slices.Equal(args, []string{"--help"}), slices.Equal(args, []string{"-h"}):
		fmt.Print(usage)
	default:
		call := hook.Call{Git: git.Git{Env: os.Environ()}, Args: args, In: os.Stdin, Out: os.Stderr, Parent: os.Getppid()}
		os.Exit(int(receive.Run(context.Background(), call)))
	}
}
