package cli

import (
	"context"

	"github.com/spf13/pflag"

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

// Print has nothing to do: a manifest is always JSON.
func (manifest) Print(*Page) {}

func (a *App) manifestCommand() Command {
	return Command{
		Use:     "manifest",
		Short:   "Describe every command as JSON, for programs and agents",
		Example: "  " + a.Name + " manifest",
		Danger:  Safe,
		Look:    func(context.Context, []string) (Report, error) { return a.manifest(), nil },
	}
}

func (a *App) manifest() manifest {
	m := manifest{Program: a.Name, Release: a.Version, ExitCodes: map[exit.Status]string{
		exit.Done: "done", exit.Refused: "refused, or not covered", exit.Usage: "usage, or consent needed",
		exit.Failed: "could not look or act", exit.Busy: "busy",
	}}
	for _, c := range a.declared() {
		cmd := a.build(c, nil)
		entry := manifestCommand{
			Name: cmd.Name(), Usage: c.Use, Summary: c.Short, DangerLevel: c.Danger,
			Reversible: c.Reversible || c.Danger == Safe, RequiresConfirmation: c.Danger == Destructive,
			ExitCodes: []exit.Status{exit.Done, exit.Refused, exit.Usage, exit.Failed, exit.Busy},
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			_, description := pflag.UnquoteUsage(flag)
			entry.Flags = append(entry.Flags, manifestFlag{flag.Name, flag.Value.Type(), description})
		})
		m.Commands = append(m.Commands, entry)
	}
	return m
}
