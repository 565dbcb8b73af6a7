package agentconfig

import (
	"cmp"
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

// Server returns the entry as it is now, or nil if there is none.
func (s Settings) Server() (*Server, error) {
	// Not the whole map: other servers' entries may have any shape.
	type servers struct {
		Guard *Server `json:"guard" toml:"guard"`
	}
	var file struct {
		Servers servers `json:"mcpServers" toml:"mcp_servers"`
	}
	err := s.decode(s.ServerFile, &file)
	return file.Servers.Guard, err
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
		return cmp.Or(d.Set(serverPath.To("command"), want.Command), d.Set(serverPath.To("args"), want.Args))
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
