package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/harness"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/text"
)

// maxInput is ample for a tool that writes a whole file, and for what a command has printed.
const maxInput = 64 << 20

// input is what a harness sends. The three differ only in the fields that they leave out.
type input struct {
	Event   harness.Event `json:"hook_event_name"`
	Session string        `json:"session_id"`
	Cwd     string        `json:"cwd"`
	Tool    string        `json:"tool_name"`
	CallID  string        `json:"tool_use_id"`
	Args    struct {
		Command commandLine `json:"command"`
		// Dir is Gemini's, and relative to Cwd.
		Dir      string `json:"dir_path"`
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	} `json:"tool_input"`
}

// commandLine is shell code, or a patch. Some tools send the words of a command instead.
type commandLine string

func (c *commandLine) UnmarshalJSON(encoded []byte) error {
	var words []string
	if json.Unmarshal(encoded, &words) != nil {
		return json.Unmarshal(encoded, (*string)(c))
	}
	for i, word := range words {
		words[i] = text.Quote(word)
	}
	*c = commandLine(strings.Join(words, " "))
	return nil
}

func readInput(r io.Reader) (in input, _ error) {
	limited := &io.LimitedReader{R: r, N: maxInput}
	err := json.NewDecoder(limited).Decode(&in)
	// A tool whose arguments have another shape still has a directory, whose work can be kept.
	_, otherShape := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case limited.N == 0:
		return in, fmt.Errorf("the harness has sent more than %d MB", maxInput>>20)
	case err != nil && !otherShape:
		return in, fmt.Errorf("the harness has sent no JSON: %w", err)
	case !filepath.IsAbs(in.Cwd) && in.Event != harness.ProbeEvent:
		return in, errors.New("the harness has named no working directory")
	}
	return in, nil
}

const patchTool, leaveWorkTreeTool = "apply_patch", "ExitWorktree"

// command returns the shell code that the tool runs, if any.
func (in input) command() string {
	if in.Tool == patchTool {
		return ""
	}
	return string(in.Args.Command)
}

func (in input) absolute(path string) string { return fspath.Abs(in.Cwd, path) }

// dir returns where the tool runs.
func (in input) dir() string { return in.absolute(in.Args.Dir) }

// files returns those that a tool writes other than through a shell. Codex also takes a patch inside a shell command.
func (in input) files(script shell.Script) (paths []string) {
	if path := cmp.Or(in.Args.File, in.Args.Notebook); path != "" {
		paths = append(paths, in.absolute(path))
	}
	dirs := []string{in.Cwd}
	for _, call := range script.Calls {
		if call.Program != patchTool {
			continue
		}
		if dir := call.Path("."); dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for line := range strings.Lines(string(in.Args.Command)) {
		if _, path, namesFile := strings.Cut(line, ": "); namesFile && strings.HasPrefix(line, "*** ") {
			for _, dir := range dirs {
				paths = append(paths, fspath.Abs(dir, strings.TrimSpace(path)))
			}
		}
	}
	return paths
}
