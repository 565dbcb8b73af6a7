package install

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/agentconfig"
	"guard.example/guard/install/internal/record"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/harness"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// Agent is a user's settings of a harness, the program that runs a coding agent.
type Agent struct {
	Host
	// Name is claude, codex or gemini.
	Name string
}

// agentRole is in the record of such an install. It has no shims.
const agentRole shim.Role = "agent"

func (a Agent) settings() (agentconfig.Settings, error) {
	h, known := harness.Named(a.Name)
	if !known {
		return agentconfig.Settings{}, fmt.Errorf("guard knows no harness named %s", a.Name)
	}
	return agentconfig.Find(h, a.Git.Env)
}

// Install plans guard's hooks and its MCP server in the harness's settings.
func (a Agent) Install(context.Context) (*Plan, error) {
	binary := a.invoked()
	if err := agentconfig.CheckBinary(binary); err != nil {
		return nil, err
	}
	b, err := a.newChange()
	if err != nil {
		return nil, err
	}
	s := b.settings
	b.edit(s.HooksFile, "hooks", func(f agentconfig.File) (agentconfig.File, error) { return s.WithHooks(f, binary) })
	b.wants.UsersServer = b.usersServer
	if b.usersServer {
		b.Note("guard leaves the MCP server named guard in " + s.ServerFile + " alone: it did not add it")
	} else {
		b.edit(s.ServerFile, "MCP server", func(f agentconfig.File) (agentconfig.File, error) { return s.WithServer(f, binary) })
	}
	b.write()
	if s.TrustsByHash && len(b.Replacements()) > 0 {
		b.Note(s.Name + " skips a new or changed hook until you trust it: start " + s.Name + ", and see /hooks")
	}
	b.wants.Settings = b.stored
	change, err := b.finish()
	return a.newPlan(s.Dir, a.Verify, []Change{change}), err
}

// Uninstall plans to take guard's entries out of the harness's settings.
func (a Agent) Uninstall(context.Context) (*Plan, error) {
	b, err := a.newChange()
	if err != nil {
		return nil, err
	}
	s := b.settings
	if !b.usersServer {
		b.edit(s.ServerFile, "MCP server", s.WithoutServer)
	}
	b.edit(s.HooksFile, "hooks", s.WithoutHooks)
	b.write()
	change, err := b.finish()
	return a.newPlan(s.Dir, nil, []Change{change}), err
}

// agentChange gathers the edits of each file into one step.
type agentChange struct {
	*changeBuilder
	settings agentconfig.Settings
	// usersServer says that there is an MCP server of guard's name, which is not guard's to change or remove.
	usersServer bool
	edits       []settingsEdit
	// stored is what the record is to say of each file.
	stored map[string]record.Settings
}

type settingsEdit struct{ path, what, text string }

func (a Agent) newChange() (*agentChange, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	hooks, err := s.Hooks()
	if err != nil {
		return nil, err
	}
	server, err := s.Server()
	if err != nil {
		return nil, err
	}
	b := &agentChange{
		changeBuilder: newChange(s.Dir, state.In(fspath.Resolve(s.Dir)), agentRole),
		settings:      s,
		stored:        map[string]record.Settings{},
	}
	maps.Copy(b.stored, b.had.Settings)
	installed := !b.had.Empty() || len(hooks) > 0
	b.usersServer = server != nil && (b.had.UsersServer || !installed || !server.LooksLikeGuard())
	return b, nil
}

func (b *agentChange) edit(path, what string, edit func(agentconfig.File) (agentconfig.File, error)) {
	i := slices.IndexFunc(b.edits, func(e settingsEdit) bool { return e.path == path })
	if i < 0 {
		i = len(b.edits)
		b.edits = append(b.edits, settingsEdit{path, what, b.Read(fspath.Resolve(path)).Data})
	} else {
		b.edits[i].what += " and " + what
	}
	stored := b.stored[filepath.Base(path)]
	edited, err := edit(agentconfig.File{Text: b.edits[i].text, Empties: stored.Empties})
	b.Fail(agentconfig.Unreadable(path, err))
	b.edits[i].text = edited.Text
	b.stored[filepath.Base(path)] = record.Settings{Made: stored.Made || !fspath.Exists(path), Empties: edited.Empties}
}

// write goes through links, since settings are often kept among a user's dotfiles.
func (b *agentChange) write() {
	for _, e := range b.edits {
		path := fspath.Resolve(e.path)
		dir, name := filepath.Dir(e.path), filepath.Base(e.path)
		switch exists := b.Read(path).Exists; {
		case e.text == "" && b.stored[name].Made && !b.Read(filepath.Join(fspath.Resolve(dir), name)).IsLink():
			b.Remove(path, e.what)
		case exists:
			b.Edit(path, e.what, e.text, "")
		default:
			b.Write(path, e.what, e.text, 0o600) // The harness may put tokens there later.
		}
	}
}
