// Package cli is the commands' face on a terminal: the command line, prompts, progress and text.
// It knows no git and no particular command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/text"
)

// App is one run of a program on a console.
type App struct {
	action.Program
	Console Console

	status exit.Status
}

// Run runs the command line and returns the exit status.
func (a *App) Run(ctx context.Context, args []string) exit.Status {
	root := a.Tree()
	rejectUnknownWords(root)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	// Commands report for themselves, so whatever cobra returns is about the command line.
	if cmd, err := root.ExecuteContextC(ctx); err != nil {
		if cmd.Name() == "help" {
			cmd = root
		}
		usage := action.Usage.Fail(fmt.Sprintf("%v; see %s --help", err, cmd.CommandPath()))
		return a.Console.show(a.Name, action.Result{Failure: usage}, slices.Contains(args, "--json"))
	}
	return a.status
}

// rejectUnknownWords mends cobra's own two commands, which answer an unknown word with help and success.
// A shell would run that help as its completion script.
func rejectUnknownWords(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, _ := root.Find(args) // If it fails, rest holds the unknown word.
				if topic.HasSubCommands() {
					return cobra.NoArgs(topic, rest)
				}
				return nil
			}
		case "completion":
			cmd.RunE = func(*cobra.Command, []string) error { return cmd.Help() }
		}
	}
}

// Tree returns the commands as cobra sees them. The manual pages are made from it too.
func (a *App) Tree() *cobra.Command {
	root := &cobra.Command{
		Use: a.Name, Short: a.Short, Long: a.Long, Version: a.Version,
		SilenceErrors: true, SilenceUsage: true, DisableAutoGenTag: true, DisableSuggestions: true,
	}
	root.SetVersionTemplate(a.Name + " {{.Version}}\n")
	root.SetOut(a.Console.Out)
	root.SetErr(a.Console.Err)
	groups := map[string]*cobra.Command{}
	for name, short := range a.Groups {
		// Unless a command can run, cobra answers an unknown word after it with help and success.
		groups[name] = &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			return errors.New(name + " needs a command")
		}}
		root.AddCommand(groups[name])
	}
	for _, command := range a.WithManifest() {
		cmd := a.build(command)
		parent := root
		if group, _, isGrouped := strings.Cut(command.Name, " "); isGrouped {
			cmd.Use = strings.TrimPrefix(cmd.Use, group+" ")
			parent = groups[group]
		}
		parent.AddCommand(cmd)
	}
	return root
}

func (a *App) build(c action.Command) *cobra.Command {
	cmd := &cobra.Command{Use: c.Usage(), Short: c.Short, Long: c.Long, Example: c.Example}
	call := a.NewCall(c, a.Console)
	var positional []action.Param
	for _, p := range call.Params {
		switch {
		case p.Positional:
			positional = append(positional, p)
		case p.Bool != nil:
			cmd.Flags().BoolVar(p.Bool, p.Name, false, p.Help)
		default:
			cmd.Flags().StringVar(p.String, p.Name, "", p.Help)
		}
		if !p.Positional && p.Complete != nil {
			_ = cmd.RegisterFlagCompletionFunc(p.Name, completion(p)) // It fails only for a flag that is not there.
		}
	}
	cmd.ValidArgsFunction = completion(positional...)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		for _, p := range call.Params {
			call.Given[p.Name] = cmd.Flags().Changed(p.Name)
		}
		return setArguments(call, c.Usage(), positional, args)
	}
	cmd.Run = func(cmd *cobra.Command, _ []string) {
		result := call.Run(cmd.Context())
		a.status = a.Console.show(a.Name, result, call.JSON)
	}
	return cmd
}

// setArguments gives each positional parameter its argument, and then checks the whole request.
func setArguments(call *action.Call, usage string, params []action.Param, args []string) error {
	switch n := len(params); {
	case len(args) > n && (n == 0 || params[n-1].Strings == nil):
		return fmt.Errorf("unexpected argument %s", text.Quote(args[n]))
	case len(args) < n && params[n-1].Required:
		return fmt.Errorf("an argument is missing: %s", usage)
	}
	for i, p := range params[:min(len(args), len(params))] {
		call.Given[p.Name] = true
		if p.Strings != nil {
			*p.Strings = args[i:]
		} else {
			*p.String = args[i]
		}
	}
	return call.Validate()
}

// completion completes the parameter whose turn it is, or else the last one.
func completion(params ...action.Param) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
		if i := min(len(args), len(params)-1); i >= 0 && params[i].Complete != nil {
			words = params[i].Complete(cmd.Context(), args)
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
