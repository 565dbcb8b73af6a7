package command

import (
	"context"
	"fmt"
	"path/filepath"
	"syscall"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/harness"
)

func (p Process) mcp() action.Command {
	return action.Command{
		Name:  "mcp",
		Short: "Serve guard's commands to a coding agent",
		Long: "Speak the Model Context Protocol on standard input and output, until the input\n" +
			"ends. Each command is a tool. guard install --agent has a harness start this.",
		Example: "  guard mcp",
		Danger:  action.Safe, TerminalOnly: true,
		New: func(*action.Call) action.Request { return mcpRequest{p} },
	}
}

type mcpRequest struct{ Process }

func (mcpRequest) Params() []action.Param { return nil }

// Report returns only if the server cannot take this process's place.
func (r mcpRequest) Report(context.Context) (action.Report, error) {
	server := r.Git.Env.LookBeside(harness.ServerBinary, r.Executable)
	if server == "" {
		return nil, fmt.Errorf("the server is the program %s, which is neither in %s nor on PATH",
			harness.ServerBinary, filepath.Dir(r.Executable))
	}
	return nil, fmt.Errorf("cannot run %s: %w", server, syscall.Exec(server, []string{server}, r.Git.Env))
}
