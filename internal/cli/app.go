package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"guard.example/guard/internal/exit"
)

// App is a program made of commands.
type App struct {
	Name, Short, Long, Version string
	Commands                   []Command
	Console                    *Console
	// Operator names the user for audit.operator.
	Operator func() string
	// Classify gives a code to an error that is no Failure.
	Classify func(error) Code
}

// The flags that the layer owns.
const (
	jsonFlag    = "json"
	dryRunFlag  = "dry-run"
	confirmFlag = "confirm-destructive"
)

// DangerKey is the cobra annotation that holds a command's danger level.
const DangerKey = "danger"

// Run runs the command line and returns the exit status.
func (a *App) Run(ctx context.Context, args []string) exit.Status {
	status := exit.Done
	root := a.tree(&status)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	// Commands report for themselves, so whatever cobra returns is about the command line.
	if cmd, err := root.ExecuteContextC(ctx); err != nil {
		usage := Usage.Fail(fmt.Sprintf("%v; see %s --help", err, cmd.CommandPath()))
		return a.finish(result{err: usage}, slices.Contains(args, "--"+jsonFlag))
	}
	return status
}

// Tree returns the commands as cobra sees them, for manual pages and for tests.
func (a *App) Tree() *cobra.Command { return a.tree(new(exit.Status)) }

func (a *App) tree(status *exit.Status) *cobra.Command {
	root := &cobra.Command{
		Use: a.Name, Short: a.Short, Long: a.Long, Version: a.Version,
		SilenceErrors: true, SilenceUsage: true, DisableAutoGenTag: true, DisableSuggestions: true,
	}
	root.SetVersionTemplate(a.Name + " {{.Version}}\n")
	root.SetOut(a.Console.Out)
	root.SetErr(a.Console.Err)
	for _, command := range a.declared() {
		root.AddCommand(a.build(command, status))
	}
	return root
}

func (a *App) declared() []Command { return append(slices.Clip(a.Commands), a.manifestCommand()) }

func (a *App) build(c Command, status *exit.Status) *cobra.Command {
	cmd := &cobra.Command{
		Use: c.Use, Short: c.Short, Long: c.Long, Example: c.Example,
		Args:              c.Args,
		Annotations:       map[string]string{DangerKey: string(c.Danger)},
		ValidArgsFunction: c.Complete.forCobra(),
	}
	if c.Args == nil {
		cmd.Args = noArguments
	}
	var given options
	flags := cmd.Flags()
	flags.BoolVar(&given.json, jsonFlag, false, "print one JSON object")
	if c.Danger != Safe {
		flags.BoolVar(&given.dryRun, dryRunFlag, false, "show what would change, and change nothing")
	}
	if c.Danger == Destructive || c.WritesWorkTree {
		flags.BoolVar(&given.confirmed, confirmFlag, false, "give consent without a prompt; it is never proof")
	}
	if c.Flags != nil {
		c.Flags(flags)
	}
	for name, complete := range c.CompleteFlag {
		if err := cmd.RegisterFlagCompletionFunc(name, complete.forCobra()); err != nil {
			panic(err) // The declaration names a flag that it lacks.
		}
	}
	cmd.Run = func(cmd *cobra.Command, args []string) {
		*status = a.finish(a.execute(cmd.Context(), c, args, given), given.json)
	}
	return cmd
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New("unexpected argument " + args[0])
	}
	return nil
}

func (c Completer) forCobra() cobra.CompletionFunc {
	if c == nil {
		return cobra.NoFileCompletions
	}
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return c(cmd.Context(), args), cobra.ShellCompDirectiveNoFileComp
	}
}
