// Command guard-mcp serves guard's commands to a coding agent. guard mcp starts it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"guard.example/guard/internal/command"
	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/mcp"
)

func main() { os.Exit(int(run())) }

func run() exit.Status {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "guard: guard-mcp takes no arguments; see guard mcp --help")
		return exit.Usage
	}
	// With SIGPIPE handled, a client that has gone away cannot end a command between two of its steps.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	env := git.Env(os.Environ())
	executable, _ := os.Executable()
	guard := env.LookBeside("guard", executable)
	// The terminal is the harness's, so git must not ask for a password there.
	process := command.Process{Git: git.Git{Env: env}.Unattended(), InvokedAs: guard, Executable: guard}
	if err := mcp.Serve(ctx, process.Program(), os.Stdin, os.Stdout); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "guard: cannot go on serving:", err)
		return exit.Failed
	}
	return exit.Done
}
