// Package mcp is the commands' face for a coding agent: a tool of the Model Context Protocol for each command.
// It knows no git and no particular command.
package mcp

import (
	"context"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"guard.example/guard/internal/action"
)

const instructions = `Each tool is a command, run in the directory where this server was started.
Where a message names a flag such as --dry-run, use the argument dry_run.
A tool that needs consent changes nothing and shows its plan, until it is called with confirm_destructive.`

// Serve answers one client until its input or ctx ends.
func Serve(ctx context.Context, program action.Program, in io.ReadCloser, out io.WriteCloser) error {
	server := sdk.NewServer(&sdk.Implementation{Name: program.Name, Version: program.Version}, &sdk.ServerOptions{
		Instructions: program.Long + "\n\n" + instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, command := range program.Commands {
		if !command.TerminalOnly {
			t := tool{program, command}
			sdk.AddTool(server, t.describe(), t.call)
		}
	}
	return server.Run(ctx, &draining{Transport: &sdk.IOTransport{Reader: in, Writer: out}})
}

// nobody is the [action.Face] of a call that no person watches. Consent comes only as an argument.
type nobody struct{}

func (nobody) Progress(string) (count func(done, total int), stop func()) {
	return func(int, int) {}, func() {}
}

func (nobody) Announce(string) {}

func (nobody) CanAsk() bool { return false }

func (nobody) Ask(context.Context, action.Page, string) (bool, error) {
	return false, errors.New("there is nobody to ask")
}
