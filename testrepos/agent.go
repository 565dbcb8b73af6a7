package testrepos

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
)

// Agent plays a coding agent's harness, by the JSON that one sends to guard's hook.
type Agent struct {
	*Repo
	// Harness is the word after --agent.
	Harness, Session string
}

// Agent returns a session of Claude Code in the directory.
func (r *Repo) Agent() Agent { return Agent{r, "claude", rand.Text()} }

// ToolInput is the arguments of a tool.
type ToolInput struct {
	Command string `json:"command,omitempty"`
	File    string `json:"file_path,omitempty"`
	Dir     string `json:"dir_path,omitempty"`
}

// Input returns what the harness sends at an event.
func (a Agent) Input(event, tool string, input ToolInput) string {
	encoded, err := json.Marshal(struct {
		Event   string    `json:"hook_event_name"`
		Session string    `json:"session_id"`
		Cwd     string    `json:"cwd"`
		Tool    string    `json:"tool_name"`
		Input   ToolInput `json:"tool_input"`
	}{event, a.Session, a.Dir, tool, input})
	if err != nil {
		a.T.Fatal(err)
	}
	return string(encoded)
}

// Hook calls the hook, which must let the tool run, and returns its notice.
func (a Agent) Hook(event, tool string, input ToolInput) Notice {
	a.T.Helper()
	outside := *a.Repo
	outside.Dir = "/" // The directory may be what the tool has removed.
	result := outside.Feed(a.Input(event, tool, input), "guard", "hook", "agent", a.Harness)
	if result.Status != 0 || result.Stderr != "" {
		a.T.Fatalf("at %s of %+v the hook exited %d:\n%s", event, input, result.Status, result.Output())
	}
	if result.Stdout == "" {
		return ""
	}
	notice := Decode[struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
		SystemMessage      string
	}](a.Repo, result.Stdout)
	if forModel := notice.HookSpecificOutput; forModel.HookEventName != event || forModel.AdditionalContext != notice.SystemMessage {
		a.T.Fatalf("the model and the person are not told the same: %s", result.Stdout)
	}
	return Notice(notice.SystemMessage + "\n")
}

// Runs runs a shell command between the two hooks, and returns their notices. The command may fail.
func (a Agent) Runs(command string) Notice {
	a.T.Helper()
	before, after := "PreToolUse", "PostToolUse"
	if a.Harness == "gemini" {
		before, after = "BeforeTool", "AfterTool"
	}
	tool := cmp.Or(map[string]string{"gemini": "run_shell_command"}[a.Harness], "Bash")
	notice := a.Hook(before, tool, ToolInput{Command: command})
	a.Attempt("set +e\n" + command)
	return notice + a.Hook(after, tool, ToolInput{Command: command})
}

// Notice is what the hook has told the model and the person.
type Notice string

// Commands returns the script of the commands that the notice offers.
func (n Notice) Commands() (script string) {
	for line := range strings.Lines(string(n)) {
		if command, isCommand := strings.CutPrefix(line, "guard:   "); isCommand {
			script += command
		}
	}
	return script
}
