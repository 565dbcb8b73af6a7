package agent

import (
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/internal/shell"
)

func FuzzInput(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","cwd":"/src","tool_name":"Bash","tool_input":{"command":"ls"}}`)
	f.Add(`{"cwd":"/","tool_name":"apply_patch","tool_input":{"command":"*** Delete File: ../a\n","dir_path":"b"}}`)
	f.Add(`{"cwd":"/","tool_input":{"command":["sh","-c","it's"],"file_path":3}}`)
	f.Fuzz(func(t *testing.T, sent string) {
		in, err := readInput(strings.NewReader(sent))
		if err != nil || !filepath.IsAbs(in.Cwd) {
			return
		}
		for _, path := range append(in.files(shell.Script{}), in.dir()) {
			if !filepath.IsAbs(path) {
				t.Errorf("%q would be looked for in the hook's own directory", path)
			}
		}
	})
}
