// Package cli is the one layer that every command runs through. A command declares its danger level, and from that
// gets its --dry-run, consent, busy handling, --json and exit code. The package knows nothing of git.
package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Danger says what a command can do to its user.
type Danger string

// The danger levels.
const (
	// Safe commands only look.
	Safe Danger = "safe"
	// Mutating commands add or repair, and take --dry-run.
	Mutating Danger = "mutating"
	// Destructive commands remove or replace, take --dry-run, and need consent.
	Destructive Danger = "destructive"
)

// Command declares a command. A safe one sets Look and any other sets Plan.
type Command struct {
	// Use, Short, Long and Example are as in cobra.
	Use, Short, Long, Example string

	Danger Danger
	// Reversible says that another command undoes this one.
	Reversible bool
	// WritesWorkTree says that a mutating command may have to write into a work tree, which needs consent.
	WritesWorkTree bool

	// Args checks the arguments. Nil allows none.
	Args cobra.PositionalArgs
	// Flags declares the command's own flags.
	Flags func(*pflag.FlagSet)
	// Complete suggests the next argument, and CompleteFlag a flag's value.
	Complete     Completer
	CompleteFlag map[string]Completer

	Look func(ctx context.Context, args []string) (Report, error)
	Plan func(ctx context.Context, args []string) (Plan, error)
}

// Completer suggests words, given the arguments so far.
type Completer func(ctx context.Context, args []string) []string

// Report is a command's result. It encodes as a JSON object, whose fields join ok and version at the top of --json,
// and Print renders the same value for people. A command may return a Report together with an error:
// what was found, or what had been done when it stopped.
type Report interface {
	Print(*Page)
}

// Plan is what a command is about to do. A dry run shows it and stops.
type Plan struct {
	Effect Effect
	// Target is the repository, remote or folder that the command acts on.
	Target string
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

// Effect is a verb in the two forms that --json uses.
type Effect struct {
	Would, Did string
}

// The effects.
var (
	Create    = Effect{"would_create", "created"}
	Update    = Effect{"would_update", "updated"}
	Delete    = Effect{"would_delete", "deleted"}
	Install   = Effect{"would_install", "installed"}
	Uninstall = Effect{"would_uninstall", "uninstalled"}
)
