package agentconfig

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"guard.example/guard/internal/harness"
)

// Switch is a setting that keeps guard's hook from running.
type Switch struct{ File, Setting string }

// switches are those of all harnesses. Each harness reads only its own.
type switches struct {
	DisableAllHooks       *bool
	AllowManagedHooksOnly bool `toml:"allow_managed_hooks_only"`
	Features              struct {
		Hooks *bool
		// OldName is still obeyed.
		OldName *bool `toml:"codex_hooks"`
	}
	HooksConfig struct {
		Enabled  *bool
		Disabled []string
	}
}

// layers returns the files that the harness reads when it starts in dir. A later one overrules an earlier one.
// managed are those among them that only an admin can write.
func (s Settings) layers(dir string) (all, managed []string) {
	system := func(linux, darwin string) string {
		if runtime.GOOS == "darwin" {
			return filepath.Join("/Library/Application Support", darwin)
		}
		return filepath.Join("/etc", linux)
	}
	project := filepath.Join(dir, "."+s.Name)
	switch {
	case s.is(harness.Claude):
		admin := system("claude-code", "ClaudeCode")
		dropIns, _ := filepath.Glob(filepath.Join(admin, "managed-settings.d", "*.json"))
		all = []string{s.HooksFile, filepath.Join(project, "settings.json"), filepath.Join(project, "settings.local.json")}
		managed = append([]string{filepath.Join(admin, "managed-settings.json")}, dropIns...)
	case s.is(harness.Codex):
		all = []string{"/etc/codex/config.toml", s.ServerFile, filepath.Join(project, "config.toml")}
		managed = []string{"/etc/codex/managed_config.toml", "/etc/codex/requirements.toml"}
	default:
		admin := cmp.Or(s.env.Value("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system("gemini-cli", "GeminiCli"), "settings.json"))
		defaults := cmp.Or(s.env.Value("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(admin), "system-defaults.json"))
		all = []string{defaults, s.HooksFile, filepath.Join(project, "settings.json")}
		managed = []string{admin}
	}
	return append(all, managed...), managed
}

// SwitchedOff returns the setting that turns guard's hook off for a harness that starts in dir, or nil.
func (s Settings) SwitchedOff(dir string) (*Switch, error) {
	var off *Switch
	files, managed := s.layers(dir)
	for _, file := range files {
		var set switches
		if err := s.decode(file, &set); err != nil {
			return nil, err
		}
		value, offAt, setting := set.HooksConfig.Enabled, false, "hooksConfig.enabled is false"
		switch {
		case set.AllowManagedHooksOnly && slices.Contains(managed, file):
			return &Switch{file, "only managed hooks are allowed"}, nil
		case s.is(harness.Claude):
			value, offAt, setting = set.DisableAllHooks, true, "disableAllHooks is true"
		case s.is(harness.Codex) && set.Features.Hooks == nil:
			value, setting = set.Features.OldName, "features.codex_hooks is false"
		case s.is(harness.Codex):
			value, setting = set.Features.Hooks, "features.hooks is false"
		case slices.Contains(set.HooksConfig.Disabled, entryName): // These lists add up.
			return &Switch{file, "hooksConfig.disabled lists " + entryName}, nil
		}
		switch {
		case value == nil:
		case *value == offAt:
			off = &Switch{file, setting}
		default:
			off = nil
		}
	}
	return off, nil
}
