package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/internal/harness"
	"guard.example/guard/testrepos"
)

// newHome returns a user's home directory, with no harness on PATH. A test may put other binaries in ../bin.
func newHome(t *testing.T) *testrepos.Repo {
	t.Helper()
	testrepos.AnyGit(t)
	t.Parallel()
	w := testrepos.New(t)
	w.At("bin").Exits(0, "ln", "-s", testrepos.Need(t, "git"), filepath.Join(testrepos.Binaries(), "guard"), ".")
	return w.At("home").With("PATH=" + w.Dir + "/bin:/usr/bin:/bin")
}

// settingsUnchanged leaves out guard's state directory, which the hook may make when it is tried.
func settingsUnchanged(home *testrepos.Repo) func(after string) {
	check := unchanged(home.T, home.Dir)
	return func(after string) {
		home.T.Helper()
		home.Sh("rm -rf .local")
		check(after)
	}
}

const othersHooks = `{
	"hooks": {
		"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}],
		"AfterTool": [ ],
		"Stop": []
	},
	"mcpServers": {}
}`

func TestAgentSettingsArePutBack(t *testing.T) {
	for name, c := range map[string]struct{ before, variable string }{
		"none":      {},
		"empty":     {before: `mkdir .$A; touch $H $S`},
		"others'":   {before: `mkdir .$A; printf '%s' "$OTHERS" >$H; chmod 640 $H; [ $A != codex ] || printf '# c\r\nmodel = "x"' >$S`},
		"Guard":     {before: `mkdir .$A; case $A in codex) echo '[mcp_servers.Guard]' ;; *) echo '{"mcpServers": {"Guard": {}}}' ;; esac >$S`},
		"read-only": {before: `mkdir .$A; touch $H $S; chmod 444 $H $S`},
		"links":     {before: `mkdir dotfiles; ln -s dotfiles .$A; echo {} >hooks; ln -s ../hooks $H; [ -e $S ] || { touch server; ln -s $PWD/server $S; }`},
		"moved":     {variable: "elsewhere"},
	} {
		for agent, files := range map[string][4]string{
			"claude": {".claude/settings.json", ".claude.json", "CLAUDE_CONFIG_DIR", "settings.json .claude.json"},
			"codex":  {".codex/hooks.json", ".codex/config.toml", "CODEX_HOME", "hooks.json config.toml"},
			"gemini": {".gemini/settings.json", ".gemini/settings.json", "GEMINI_CLI_HOME", ".gemini/settings.json"},
		} {
			t.Run(name+" "+agent, func(t *testing.T) {
				home := newHome(t).With("A="+agent, "H="+files[0], "S="+files[1], "OTHERS="+othersHooks)
				written := "$H $S"
				if c.variable != "" {
					home, written = home.With(files[2]+"="+home.Path(c.variable)), files[3]
				}
				home.Sh(c.before)
				const kinds = `for f in $H $S; do [ ! -e $f ] || { ls -ld $f; ls -lL $f; } | cut -c-10; done`
				asBefore, had := settingsUnchanged(home), home.Sh(kinds)
				gaps(home, "--agent", agent)
				home.Guard("install", "--agent", agent, "--dry-run")
				asBefore("a dry run")

				home.Guard("install", "--agent", agent)
				home.Sh("cd ./" + c.variable + "; for f in " + written + "; do grep -q bin/guard $f; done")
				contains(t, home.Sh(kinds), had)
				contains(t, home.Guard("verify", "--agent", agent), "never called", "trusted")
				contains(t, home.Guard("install", "--agent", agent), "already installed")
				home.Guard("uninstall", "--agent", agent, consent)
				asBefore("an uninstall")
			})
		}
	}
}

func TestAgentUninstallKeepsLaterEdits(t *testing.T) {
	home := newHome(t)
	home.Guard("install", "--agent", "claude")
	// As a harness saves its settings: anew, and in its own order and layout.
	rewrite := func(file string, edit func(map[string]any)) {
		var settings map[string]any
		if err := json.Unmarshal([]byte(home.Read(file)), &settings); err != nil {
			t.Fatal(err)
		}
		edit(settings)
		content, _ := json.Marshal(settings)
		home.Write(file, string(content))
	}
	rewrite(".claude.json", func(s map[string]any) { s["numStartups"] = 3 })
	rewrite(".claude/settings.json", func(s map[string]any) {
		group := s["hooks"].(map[string]any)["PreToolUse"].([]any)[0].(map[string]any)
		group["hooks"] = append(group["hooks"].([]any), map[string]any{"command": "lint"})
	})
	contains(t, home.Guard("install", "--agent", "claude"), "already installed")
	home.Guard("uninstall", "--agent", "claude", consent)
	want := fmt.Sprintf(`{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}],"matcher":%q}]}}{"numStartups":3}`, harness.Claude.Matcher)
	if got := home.Read(".claude/settings.json") + home.Read(".claude.json"); got != want {
		t.Errorf("the settings are %s", got)
	}
}

func TestAgentInstallRepairs(t *testing.T) {
	for damage, problem := range map[string]string{
		`sub 's/run_shell_command/x/'`:                        "has been edited",
		`sub 's/"timeout": 30000/"timeout": 30/'`:             "has been edited",
		`sub 's/"type":/"async": true, &/'`:                   "has been edited",
		`sub 's/exit 2/exit 0/'`:                              "has been edited",
		`sub 's|/bin/guard|/old/guard|'`:                      "/old/guard",
		`sub 's/"mcp"/"mpc"/'`:                                "does not start guard mcp",
		`sub 's|/bin/guard|/old/guard|'; rm -r .gemini/guard`: "/old/guard",
		`echo {} >.gemini/settings.json`:                      "is not in",
	} {
		t.Run(damage, func(t *testing.T) {
			home := newHome(t)
			home.Guard("install", "--agent", "gemini")
			sound := home.Read(".gemini/settings.json")
			home.Sh(`sub() { sed "$1" .gemini/settings.json >new; mv new .gemini/settings.json; }; ` + damage)
			gap := gaps(home, "--agent", "gemini")[0].Gap
			contains(t, gap.Problem+gap.Repair, problem, "guard install --agent gemini")
			home.Guard("install", "--agent", "gemini")
			if repaired := home.Read(".gemini/settings.json"); repaired != sound {
				t.Errorf("the settings are\n%s\nand were\n%s", repaired, sound)
			}
		})
	}
}

func TestAgentsOwnServerStays(t *testing.T) {
	home := newHome(t)
	home.Write(".claude.json", `{"mcpServers": {"guard": {"command": "guard", "args": ["mcp"]}}}`)
	asBefore := settingsUnchanged(home)
	for range 2 {
		contains(t, home.Guard("install", "--agent", "claude"), "did not add it")
	}
	for range 2 {
		home.Guard("uninstall", "--agent", "claude", consent)
		asBefore("an uninstall")
	}
	home.Write(".claude.json", `{"mcpServers": {"guard": {"command": "true"}}}`)
	contains(t, home.Exits(1, "guard", "install", "--agent", "claude").Stdout, "rename or remove that server")
}

func TestBrokenAgentSettingsAreLeftAlone(t *testing.T) {
	for _, c := range []struct{ agent, file, make, cause string }{
		{"claude", ".claude/settings.json", `printf '{\n"a": 1,\n}' >$F`, "line 3"},
		{"claude", ".claude/settings.json", `printf '\357\273\277{}' >$F`, "byte order mark"},
		{"claude", ".claude/settings.json", `echo '{"hooks": []}' >$F`, "hooks is not an object"},
		{"claude", ".claude/settings.json", `echo '{"hooks": {"PostToolUse": {}}}' >$F`, "hooks.PostToolUse is not an array"},
		{"claude", ".claude.json", `printf '\377\376{\0}\0' >$F`, "UTF-16"},
		{"claude", ".claude.json", `ln -s gone $F`, "link to gone"},
		{"claude", ".claude.json", `dd of=$F bs=1048576 seek=65 count=0`, "larger than 64 MiB"},
		{"codex", ".codex/hooks.json", `echo '{} // c' >$F`, "no comments"},
		{"claude", ".claude.json", `echo '{"mcpServers": []}' >$F`, "mcpServers cannot be a JSON array"},
		{"claude", ".claude.json", `echo '{"mcpServers": {"guard": {"command": []}}}' >$F`, "a string for its command"},
		{"codex", ".codex/hooks.json", `printf '{"description": "caf\351"}' >$F`, "not UTF-8"},
		{"codex", ".codex/config.toml", `echo 'model = “x”' >$F`, "line 1: unexpected character U+201C"},
		{"codex", ".codex/config.toml", `printf 'a = 1\n[b\n' >$F`, "line 2"},
		{"codex", ".codex/config.toml", `echo 'mcp_servers = {}' >$F`, "inline"},
		{"gemini", ".gemini/settings.json", `mkfifo $F`, "not a regular file"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			home := newHome(t).With("F=" + c.file)
			home.Sh("mkdir ." + c.agent + "; " + c.make)
			asBefore := settingsUnchanged(home)
			contains(t, home.Exits(3, "guard", "install", "--agent", c.agent).Stderr, home.Path(c.file), c.cause)
			gaps(home, "--agent", c.agent)
			home.Try("guard", "uninstall", "--agent", c.agent, consent)
			asBefore("a failed install")
		})
	}
}

func TestAgentsOffSwitches(t *testing.T) {
	for _, c := range []struct{ agent, off, problem string }{
		{"claude", `set_json .claude/settings.json '"disableAllHooks": true'`, "disableAllHooks is true in"},
		{"claude", `mkdir app/.claude; echo '{"disableAllHooks": true}' >app/.claude/settings.local.json`, "settings.local.json"},
		{"claude", `set_json .claude/settings.json '"disableAllHooks": true'; mkdir app/.claude; echo '{"disableAllHooks": false}' >app/.claude/settings.json`, ""},
		{"codex", `printf '[features]\nhooks = false\n' >>.codex/config.toml`, "features.hooks is false"},
		{"codex", `printf '[features]\ncodex_hooks = false\n' >>.codex/config.toml`, "features.codex_hooks is false"},
		{"codex", `mkdir .codex/sessions`, "not trusted"},
		{"codex", `mkdir .codex/sessions; printf '[hooks.state."%s"]\nenabled = false\n' "$HOME/.codex/hooks.json:pre_tool_use:0:0" >>.codex/config.toml`, "disabled"},
		{"gemini", `set_json .gemini/settings.json '"hooksConfig": {"disabled": ["guard"]} /* c */'`, "hooksConfig.disabled"},
		{"gemini", `echo '{"hooksConfig": {"enabled": false}}' >system.json`, "system.json"},
		{"gemini", `echo '{' >system.json`, "cannot use"},
	} {
		t.Run(c.agent+" "+c.problem, func(t *testing.T) {
			home := newHome(t)
			home = home.With("GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + home.Path("system.json"))
			home.Guard("install", "--agent", c.agent)
			home.Sh(`set_json() { { echo "{$2,"; sed 1d $1; } >new; mv new $1; }; mkdir app; ` + c.off)
			if home.Dir = home.Path("app"); c.problem == "" {
				home.Guard("verify", "--agent", c.agent)
			} else {
				contains(t, gaps(home, "--agent", c.agent)[0].Gap.Problem, c.problem)
			}
		})
	}
}

func TestVerifySaysWhetherADirectoryIsTrusted(t *testing.T) {
	home := newHome(t)
	home.Write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, home.Path("yes")))
	home.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_PARENT", %q: "DO_NOT_TRUST"}`, home.Path("a"), home.Path("no")))
	for _, agent := range []string{"claude", "gemini"} {
		home.Guard("install", "--agent", agent)
		contains(t, home.Sh("mkdir -p yes/sub; cd yes/sub; guard verify --agent "+agent), "sub is one")
		contains(t, home.Sh("mkdir -p no; cd no; guard verify --agent "+agent), "no is not trusted")
	}
}

// The command in the settings is all that stands between a failure of guard's and an agent that can run nothing.
func TestAgentsHookBlocksOnlyOnARefusal(t *testing.T) {
	home := newHome(t)
	binary := home.Path("it's a `dir`; \"x\"/guard")
	home.Exits(0, "sh", "-c", `mkdir "${1%/*}" && ln -s "$(command -v guard)" "$1"`, "sh", binary)
	home.Exits(0, binary, "install", "--agent", "claude")
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(home.Read(".claude/settings.json")), &settings); err != nil {
		t.Fatal(err)
	}
	command := settings.Hooks["PreToolUse"][0].Hooks[0].Command
	home.Feed(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":"true"}}`, home.Dir), "sh", "-c", command)
	contains(t, home.Guard("verify", "--agent", "claude"), "claude last called the hook at 2")
	contains(t, gaps(home.With("XDG_STATE_HOME="+home.Path(".gitconfig")), "--agent", "claude")[0].Gap.Problem, "can keep nothing", ".gitconfig")

	run := func(program string) testrepos.Result {
		if err := os.RemoveAll(binary); err != nil {
			t.Fatal(err)
		}
		if program != "" {
			home.Write(strings.TrimPrefix(binary, home.Dir), "#!/bin/sh\n"+program)
		}
		return home.Feed("input", "sh", "-c", command)
	}
	if got := run("cat"); got != (testrepos.Result{Stdout: "input"}) {
		t.Errorf("a notice becomes %+v", got)
	}
	if got := run(fmt.Sprint("echo refused >&2; exit ", harness.RefusedStatus)); got != (testrepos.Result{Status: 2, Stderr: "refused\n"}) {
		t.Errorf("a refusal becomes %+v", got)
	}
	for _, failure := range []string{"", "exit 1", "echo fatal error >&2; exit 2", "exit 3", "kill -9 $$"} {
		got := run(failure)
		var answer struct{ SystemMessage string }
		if err := json.Unmarshal([]byte(got.Stdout), &answer); err != nil || got.Status != 0 || !strings.Contains(answer.SystemMessage, "not being kept") {
			t.Errorf("%q becomes %+v", failure, got)
		}
		contains(t, gaps(home, "--agent", "claude")[0].Gap.Problem, "does not answer")
	}
}
