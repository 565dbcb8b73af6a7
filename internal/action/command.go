// Package action says what a command is. A command declares its danger level and its parameters. From those it gets
// its dry run, consent, JSON, failure codes and manifest entry, whichever face shows it. The package knows no git.
package action

import (
	"context"
	"strings"
)

// Program is a list of commands.
type Program struct {
	Name, Short, Long, Version string
	Commands                   []Command
	// Groups holds the summary of each word that starts a name of two words, such as "worktree remove".
	Groups map[string]string
	// Classify gives a code to an error that is no Failure.
	Classify func(error) Code
}

// Danger says what a command can do to its user.
type Danger string

// The danger levels.
const (
	// Safe commands only look.
	Safe Danger = "safe"
	// Mutating commands add or repair, and have a dry run.
	Mutating Danger = "mutating"
	// Destructive commands remove or replace, have a dry run, and need consent.
	Destructive Danger = "destructive"
)

// Command declares a command. It holds no state, so any number of calls can share it.
type Command struct {
	// Synopsis is what follows the name in the usage line.
	Name, Synopsis, Short, Long, Example string

	Danger Danger
	// Reversible says that another command undoes this one.
	Reversible bool
	// WritesWorkTree says that a mutating command may have to write into a work tree, which needs consent.
	WritesWorkTree bool
	// UsesRemotes says that the command may talk to another machine.
	UsesRemotes bool
	// TerminalOnly keeps the command from agents.
	TerminalOnly bool

	// New returns the empty request of one call: a Reporter if the command is safe, and otherwise a Planner.
	New func(*Call) Request
}

// Usage returns the command's usage line.
func (c Command) Usage() string { return strings.TrimSpace(c.Name + " " + c.Synopsis) }

type (
	// Request is a struct of what the user asks for. A face fills it in through its Params.
	Request interface{ Params() []Param }
	// Validator is a request with rules of its own. A request that breaks them is a usage error, and is not run.
	Validator interface{ Validate() error }
	// Reporter is the request of a safe command.
	Reporter interface {
		Report(context.Context) (Report, error)
	}
	// Planner is the request of any other command. Planning changes nothing: only the plan's Apply does.
	Planner interface {
		Plan(context.Context) (Plan, error)
	}
)

// Param is a flag or a positional argument.
type Param struct {
	// In Help, a word in back quotes stands for the value.
	Name, Help string
	// One of these points to the request's field. Strings takes all the remaining positional arguments.
	Bool    *bool
	String  *string
	Strings *[]string

	Positional, Required bool
	// Numeric says that String holds a whole number, which an agent may send as one.
	Numeric bool
	// MayBeEmpty takes an empty value for none. Otherwise that is a usage error.
	MayBeEmpty bool
	// ChoosesTarget marks the flags that choose what the command acts on. At most one is given.
	ChoosesTarget bool
	// TerminalOnly keeps the flag from agents.
	TerminalOnly bool
	Complete     Completer
}

// Completer suggests values, given the positional arguments so far.
type Completer func(ctx context.Context, args []string) []string

// Plan is what a command is about to do. A dry run shows it and stops.
type Plan struct {
	Effect Effect
	// Target is the repository, remote or directory that the command acts on, and Operator who does so.
	Target, Operator string
	// Scope is exactly what would be affected.
	Scope Report
	// Aside, if set, is what the plan leaves alone. A dry run puts its fields beside would_affect.
	Aside Report
	// Question asks for consent and names the effect, such as "Delete 3 branches?".
	// It is empty if the plan changes nothing, and then nobody is asked.
	Question string
	// WorkTree lists the paths that the plan writes inside a work tree.
	WorkTree []string
	// Apply acts, and stops between two steps when ctx ends.
	Apply func(ctx context.Context) (Report, error)
}

// Effect is a verb in the two forms that JSON uses, such as would_delete and deleted.
// Did is empty if the plan is known to fail before it changes anything.
type Effect struct{ Would, Did string }
