// Command guard refuses a ref deletion or a non-fast-forward update unless git state proves that no work is lost.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/git"
)

func main() { os.Exit(int(run())) }

func run() cli.Exit {
	env := git.Env(os.Environ())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends guard at once.
	executable, _ := os.Executable()
	s := &session{
		git:       git.Git{Env: env},
		console:   &cli.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Colour: env.Value("NO_COLOR") == "" && env.Value("TERM") != "dumb"},
		invokedAs: os.Args[0], executable: executable,
	}
	return s.app().Run(ctx, os.Args[1:])
}
