package agentconfig

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/jsonedit"
	"guard.example/guard/internal/harness"
)

// Server is the entry of the MCP server that has guard's name.
type Server struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

func serverOf(binary string) Server { return Server{Command: binary, Args: []string{"mcp"}} }

// Intact reports whether the entry starts guard's server, if its command is guard.
func (s Server) Intact() bool {
	return slices.Equal(s.Args, []string{"mcp"}) || len(s.Args) == 0 && filepath.Base(s.Command) == harness.ServerBinary
}

// LooksLikeGuard reports whether the entry is guard's, be it damaged.
func (s Server) LooksLikeGuard() bool { return s.Intact() || filepath.Base(s.Command) == "guard" }

var serverPath = jsonedit.Path{"mcpServers", entryName}

// serverFile holds the servers in a map, since a struct's field would also match a server named Guard.
type serverFile struct {
	Servers map[string]any `json:"mcpServers" toml:"mcp_servers"`
}

// guard returns the entry of guard's name, or nil. Other servers' entries may have any shape.
func (f serverFile) guard() (server *Server, _ error) {
	entry, err := json.Marshal(f.Servers[entryName])
	if err != nil || json.Unmarshal(entry, &server) != nil {
		return nil, errors.New("the MCP server named " + entryName +
			" must have a string for its command, and a list of strings for its args")
	}
	return server, nil
}

// Server returns the entry as it is now, or nil if there is none.
func (s Settings) Server() (*Server, error) {
	var file serverFile
	if err := s.decode(s.ServerFile, &file); err != nil {
		return nil, err
	}
	server, err := file.guard()
	return server, Unreadable(s.ServerFile, err)
}

// WithServer returns the file with guard's server. Whatever else the user has set in its entry stays.
func (s Settings) WithServer(f File, binary string) (File, error) {
	want := serverOf(binary)
	if isTOML(s.ServerFile) {
		text, err := withServerTable(f.Text, want)
		return File{Text: text}, err
	}
	return s.editJSON(f, func(d *jsonedit.Document) error {
		if !d.Has(serverPath) {
			return d.Set(serverPath, want)
		}
		if err := d.Set(serverPath.To("command"), want.Command); err != nil {
			return err
		}
		return d.Set(serverPath.To("args"), want.Args)
	})
}

// WithoutServer returns the file without guard's server.
func (s Settings) WithoutServer(f File) (File, error) {
	if isTOML(s.ServerFile) {
		text, err := withoutServerTable(f.Text)
		return File{Text: text}, err
	}
	return s.editJSON(f, func(d *jsonedit.Document) error { return d.Remove(serverPath) })
}
