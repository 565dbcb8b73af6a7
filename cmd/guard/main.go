//go:build !manual

// Command guard refuses a ref deletion or a non-fast-forward update unless git state proves that no work is lost.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"guard.example/guard/hooks"
	"guard.example/guard/internal/agent"
	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/command"
	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/hook"
	"guard.example/guard/receive"
)

func main() { os.Exit(int(run())) }

func run() exit.Status {
	env := git.Env(os.Environ())
	if len(os.Args) > 2 && os.Args[1] == "hook" && os.Args[2] == "agent" {
		call := agent.Call{Git: git.Git{Env: env}, Args: os.Args[3:], In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
		return agent.Run(context.Background(), call)
	}
	// The shims call guard hook NAME. It is no command for people, and runs far too often to pay for being one.
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		call := hook.Call{Git: git.Git{Env: env}, Args: os.Args[2:], In: os.Stdin, Out: os.Stderr, Parent: os.Getppid()}
		if slices.Equal(call.Args, []string{"pre-receive"}) {
			return receive.Run(context.Background(), call) // A clone that people push to.
		}
		return hooks.Run(context.Background(), call)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends guard at once.
	executable, _ := os.Executable()
	colour := env.Value("NO_COLOR") == "" && env.Value("TERM") != "dumb"
	app := cli.App{
		Program: command.Process{Git: git.Git{Env: env}, InvokedAs: os.Args[0], Executable: executable}.Program(),
		Console: cli.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Colour: colour},
	}
	return app.Run(ctx, os.Args[1:])
}
