package action

import (
	"context"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/internal/exit"
)

// manifest describes every command, from the declarations that drive them.
type manifest struct {
	Program   string                 `json:"program"`
	Release   string                 `json:"release"`
	Commands  []manifestCommand      `json:"commands"`
	ExitCodes map[exit.Status]string `json:"exit_codes"`
}

type manifestCommand struct {
	Name                 string         `json:"name"`
	Usage                string         `json:"usage"`
	Summary              string         `json:"summary"`
	DangerLevel          Danger         `json:"danger_level"`
	Reversible           bool           `json:"reversible"`
	RequiresConfirmation bool           `json:"requires_confirmation"`
	Flags                []manifestFlag `json:"flags"`
	ExitCodes            []exit.Status  `json:"exit_codes"`
}

type manifestFlag struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
}

// Describe has nothing to do: a manifest is always JSON.
func (manifest) Describe(*Page) {}

// WithManifest returns the program's commands, and the one that describes them.
func (p Program) WithManifest() []Command {
	return append(slices.Clip(p.Commands), Command{
		Name:    "manifest",
		Short:   "Describe every command as JSON, for programs and agents",
		Example: "  " + p.Name + " manifest",
		Danger:  Safe, TerminalOnly: true,
		New: func(c *Call) Request { return manifestRequest{c} },
	})
}

type manifestRequest struct{ call *Call }

func (manifestRequest) Params() []Param { return nil }

func (r manifestRequest) Report(context.Context) (Report, error) {
	r.call.JSON = true
	program := r.call.program
	m := manifest{Program: program.Name, Release: program.Version, ExitCodes: map[exit.Status]string{
		exit.Done: "done", exit.Refused: "refused, or not covered", exit.Usage: "usage, or consent needed",
		exit.Failed: "could not look or act", exit.Busy: "busy",
	}}
	for _, c := range program.WithManifest() {
		entry := manifestCommand{
			Name: c.Name, Usage: c.Usage(), Summary: c.Short, DangerLevel: c.Danger,
			Reversible: c.Reversible || c.Danger == Safe, RequiresConfirmation: c.Danger == Destructive,
			ExitCodes: slices.Sorted(maps.Keys(m.ExitCodes)),
		}
		for _, p := range program.NewCall(c, r.call.Face).Params {
			flag := manifestFlag{p.Name, "string", strings.ReplaceAll(p.Help, "`", "")}
			if p.Bool != nil {
				flag.Type = "bool"
			}
			if !p.Positional {
				entry.Flags = append(entry.Flags, flag)
			}
		}
		slices.SortFunc(entry.Flags, func(a, b manifestFlag) int { return strings.Compare(a.Name, b.Name) })
		m.Commands = append(m.Commands, entry)
	}
	return m, nil
}
