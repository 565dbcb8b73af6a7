package agentconfig

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/harness"
)

// FuzzHooks starts from files with entries of guard's too, which an edit may have damaged in any way.
func FuzzHooks(f *testing.F) {
	s := Settings{Harness: harness.Gemini}
	for _, seed := range []string{"", `{"hooks": {"BeforeTool": [{"hooks": [{"command": "lint"}]}], "AfterTool": [ ]}} // c`} {
		installed, _ := s.WithHooks(File{Text: seed}, "/old/guard")
		f.Add(seed)
		f.Add(installed.Text)
	}
	f.Add(`{"hooks": {"AfterTool": [{"hooks": [1, {"command": "\"$0\" hook agent "}]}, {"hooks": [{"command": "\"$0\" hook agent "}]}]}}`)
	entries := func(t *testing.T, file string) (all, intact int) {
		d, err := s.parseJSON(file)
		if err != nil {
			t.Fatalf("%v in %q", err, file)
		}
		for _, event := range s.Events() {
			for _, hook := range s.hooksAt(d, event) {
				if all++; hook.Intact {
					intact++
				}
			}
		}
		return all, intact
	}
	f.Fuzz(func(t *testing.T, file string) {
		with, err := s.WithHooks(File{Text: file}, "/bin/guard")
		if err != nil {
			return
		}
		if all, intact := entries(t, with.Text); all != len(s.Events()) || intact != all {
			t.Fatalf("%q has become %q", file, with.Text)
		}
		without, err := s.WithoutHooks(with)
		had, _ := entries(t, file)
		if left, _ := entries(t, without.Text); err != nil || left > 0 || had == 0 && without.Text != file {
			t.Fatalf("%q came back as %q, %v", file, without.Text, err)
		}
	})
}

func FuzzServerTable(f *testing.F) {
	for _, seed := range []string{
		"\ufeffa = '''\r\n[mcp_servers.guard]'''", "[mcp_servers]\nguard = { command = 'x' }\nb.c = 1\n\n[[d]]\n",
		"[ mcp_servers.'guard' ] # c\nargs = [\n'x', # ]\n]\n\n[b]\n[mcp_servers.guard.env]\nA = 'b'\n",
	} {
		f.Add(seed)
	}
	others := func(t *testing.T, file string) string {
		all := map[string]any{}
		if err := decodeTOML(file, &all); err != nil {
			t.Fatalf("%v in %q", err, file)
		}
		if servers, isTable := all[serverKey[0]].(map[string]any); isTable {
			if delete(servers, entryName); len(servers) == 0 {
				delete(all, serverKey[0])
			}
		}
		return fmt.Sprint(all)
	}
	f.Fuzz(func(t *testing.T, file string) {
		with, err := withServerTable(file, serverOf("/bin/guard"))
		if err != nil {
			return
		}
		if again, err := withServerTable(with, serverOf("/bin/guard")); err != nil || again != with || !strings.Contains(with, "/bin/guard") || others(t, with) != others(t, file) {
			t.Fatalf("%q has become %q, and then %q, %v", file, with, again, err)
		}
		without, err := withoutServerTable(with)
		if had, _ := serverStatements(file); err != nil || others(t, without) != others(t, file) || len(had) == 0 && without != file {
			t.Fatalf("%q came back as %q, %v", file, without, err)
		}
	})
}
