// Package harness is what guard knows of the programs that run coding agents: their events, their tools, and the
// contract between guard's hook and the command that install puts in their settings.
package harness

import (
	"slices"
	"time"
)

// Event is a harness's name for a moment at which it calls hooks.
type Event string

// ProbeEvent is no harness's: verify sends it, and the hook answers without keeping anything or noting the call.
const ProbeEvent Event = "GuardProbe"

// ProbeAnswer is what the hook prints for a ProbeEvent.
type ProbeAnswer struct {
	Cause string    `json:"cause,omitempty"`
	Guard Readiness `json:"guard"`
}

// Readiness says whether the hook could keep work.
type Readiness string

// Failed comes with a cause.
const (
	Ready  Readiness = "ready"
	Failed Readiness = "failed"
)

// Deadline is the time that the hook gives itself. A harness that runs out of patience lets the tool run without a word.
const Deadline = 20 * time.Second

// RefusedStatus is the hook's exit status for a refusal. The harnesses want 2, but Go and older releases of guard
// exit with 2 when they fail, and that would block every tool. The installed command translates.
const RefusedStatus = 10

// ServerBinary is the program that guard mcp turns into. It is apart from guard so that hooks start quickly.
const ServerBinary = "guard-mcp"

// Harness is a program that runs a coding agent.
type Harness struct {
	// Name is the word after --agent.
	Name string
	// Before and After are the events around a tool.
	Before, After []Event
	// Matcher picks the tools that run commands or write files.
	Matcher string
	// TimeoutUnit is what a hook's timeout counts.
	TimeoutUnit time.Duration
	// HomeVariable moves the user's settings.
	HomeVariable string
	// AllowsComments says that its JSON may have them.
	AllowsComments bool
	// TrustsByHash says that it skips a hook until the user has reviewed that very one. The others trust a directory.
	TrustsByHash bool
	// SilentBeforeTool says that before a tool only a refusal reaches the model.
	SilentBeforeTool bool
}

// The harnesses.
var (
	Claude = Harness{
		Name: "claude", Before: []Event{"PreToolUse"}, After: []Event{"PostToolUse", "PostToolUseFailure"},
		Matcher: "^(Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit|ExitWorktree)$", TimeoutUnit: time.Second,
		HomeVariable: "CLAUDE_CONFIG_DIR",
	}
	Codex = Harness{
		Name: "codex", Before: []Event{"PreToolUse"}, After: []Event{"PostToolUse"},
		Matcher: "^(Bash|apply_patch)$", TimeoutUnit: time.Second,
		HomeVariable: "CODEX_HOME", TrustsByHash: true,
	}
	Gemini = Harness{
		Name: "gemini", Before: []Event{"BeforeTool"}, After: []Event{"AfterTool"},
		Matcher: "^(run_shell_command|write_file|replace)$", TimeoutUnit: time.Millisecond,
		HomeVariable: "GEMINI_CLI_HOME", AllowsComments: true, SilentBeforeTool: true,
	}
)

func all() []Harness { return []Harness{Claude, Codex, Gemini} }

// Names returns the words that may follow --agent.
func Names() (names []string) {
	for _, h := range all() {
		names = append(names, h.Name)
	}
	return names
}

// Named returns the harness of that name.
func Named(name string) (Harness, bool) {
	for _, h := range all() {
		if h.Name == name {
			return h, true
		}
	}
	return Harness{}, false
}

// Events returns all events at which the hook is to be called.
func (h Harness) Events() []Event { return slices.Concat(h.Before, h.After) }
