package interop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

var responses = dialect{result: `"type":"function_call_output"`, events: func(id int, next *action) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if next != nil {
		item = object{"type": "function_call", "call_id": fmt.Sprint("call", id), "name": "exec_command", "arguments": encode(object{"cmd": next.command, "login": false})}
		if next.tool != "" {
			item["namespace"], item["name"], item["arguments"] = "mcp__guard", next.tool, encode(next.arguments)
		}
	}
	response := object{"id": fmt.Sprint("response", id)}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}}

const codexConfig = `model = "fake"
model_provider = "fake"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
enable_request_compression = false
model_catalog_lookup = false
plugins = false
remote_plugin = false
shell_snapshot = false
unbounded_connection_retries = false

[model_providers.fake]
name = "fake"
base_url = "%s/v1"
wire_api = "responses"
`

type codexHook struct{ Key, CurrentHash, TrustStatus string }

// codexHooks asks Codex what it makes of the hooks.
func codexHooks(t *testing.T, dev *testrepos.Repo) []codexHook {
	t.Helper()
	server := dev.Command("codex", "app-server")
	in, errIn := server.StdinPipe()
	out, errOut := server.StdoutPipe()
	if err := cmp.Or(errIn, errOut, server.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmp.Or(in.Close(), server.Wait()) }()
	fmt.Fprintln(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	fmt.Fprintln(in, `{"id":2,"method":"hooks/list","params":{}}`)
	for replies := json.NewDecoder(out); ; {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if err := replies.Decode(&reply); err != nil {
			t.Fatal(err)
		}
		if reply.ID == 2 {
			if len(reply.Result.Data) != 1 || len(reply.Result.Data[0].Hooks) != 2 {
				t.Fatalf("Codex lists %+v", reply.Result)
			}
			return reply.Result.Data[0].Hooks
		}
	}
}

// guardedCodex installs guard, and then trusts its hooks as a review in Codex does.
func guardedCodex(t *testing.T, m *model) (dev *testrepos.Repo) {
	t.Helper()
	home, dev := newClone(t)
	home.Write(".codex/config.toml", fmt.Sprintf(codexConfig, m.URL))
	dev.Guard("install", "--agent", "codex")
	if said := dev.Exits(1, "guard", "verify", "--agent", "codex").Stdout; !strings.Contains(said, "not trusted") {
		t.Errorf("before a review, verify says: %s", said)
	}
	for _, hook := range codexHooks(t, dev) {
		if hook.TrustStatus != "untrusted" {
			t.Errorf("before a review, %s is %s", hook.Key, hook.TrustStatus)
		}
		home.Write(".codex/config.toml", home.Read(".codex/config.toml")+fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash))
	}
	dev.Guard("verify", "--agent", "codex")
	return dev
}

func TestCodexGetsItsWorkBack(t *testing.T) {
	t.Parallel()
	testrepos.Need(t, "codex")
	testrepos.NeedMCP(t)
	if !testrepos.OnLoopbackAlone(t) {
		return
	}
	m := newModel(t, responses, careless...)
	dev := guardedCodex(t, m)
	dev.Exits(0, "codex", "exec", "--sandbox", "danger-full-access", prompt)
	checkCareless(t, m, dev)
	if said := dev.Guard("verify", "--agent", "codex"); !strings.Contains(said, "codex last called the hook") {
		t.Errorf("after a session, verify says: %s", said)
	}
}

// In its sandbox the agent's shell can write neither under .git nor in guard's store.
func TestCodexGetsItsWorkBackInItsSandbox(t *testing.T) {
	t.Setenv("TMPDIR", "/tmp") // The sandbox has a /dev/shm of its own, and so would see neither the store nor guard there.
	testrepos.Need(t, "codex")
	testrepos.NeedMCP(t)
	if !testrepos.OnLoopbackAlone(t) {
		return
	}
	m := newModel(t, responses,
		shell("git show HEAD:app.txt >app.txt"),
		followNotice,
		shell(`: >notes.txt; for d in .git "$XDG_STATE_HOME/guard"; do test -d "$d" && ! touch "$d/x" || exit; done; echo both locked | tr " " -`),
		tool("recover", object{"confirm_destructive": true}))
	dev := guardedCodex(t, m)
	dev.Sh(`cp "$(command -v guard)" "$HOME"`)
	dev = dev.With("PATH=" + dev.Env.Value("HOME") + ":" + dev.Env.Value("PATH"))
	dev.Exits(0, "codex", "exec", "--sandbox", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true", prompt)
	m.hears(t, 1, "guard recover ")
	m.hears(t, 2, "Recovered app.txt")
	m.hears(t, 3, "both-locked")
	m.hears(t, 4, "written")
	if got := dev.Sh("tail -n 1 app.txt; cat notes.txt"); got != "edit\nnotes" {
		t.Errorf("the work is now %q", got)
	}
}
