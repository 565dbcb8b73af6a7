package agentconfig

import (
	"strings"
	"testing"
)

func TestServerTableComesAndGoes(t *testing.T) {
	for _, before := range []string{
		"", "\n", "\n\n", "a = 1", "a = 1\n", "a = 1\r\n\r\n", "a = 1\r\nb = 2", "# c", "\ufeff", "\ufeffa = 1\n", "a = 1\n  ",
		"mcp_servers.other.command = 'x'\n", "[mcp_servers]\n[mcp_servers.guardian]\ncommand = 'x' # c\n",
		"a = '''\n[mcp_servers.guard]\ncommand = 'x'\n'''\n", "[[a]]\nmcp_servers = 1\n",
	} {
		want := serverOf(`/a "b"\é/guard`)
		with, err := withServerTable(before, want)
		var file struct {
			Servers struct{ Guard Server } `toml:"mcp_servers"`
		}
		if err != nil || decodeTOML(with, &file) != nil || file.Servers.Guard.Command != want.Command || !strings.HasPrefix(with, before) {
			t.Errorf("%q has become %q, %v", before, with, err)
		}
		if after, err := withoutServerTable(with); err != nil || after != before {
			t.Errorf("%q has become %q, %v", before, after, err)
		}
	}
}

func TestEditedServerTable(t *testing.T) {
	const keys = "command = \"/new/guard\"\nargs = [\"mcp\"]"
	for _, c := range []struct{ edited, repaired, removed string }{
		{
			"a = 1\n\n[ \"mcp_servers\".'guard' ] # c\nrequired = true\nargs = [\n  'x', # ]\n]\ncommand = '/old/guard'\n\n# Mine.\n[b]\n\n[mcp_servers.guard.env]\nA = 'b'\n",
			"a = 1\n\n[ \"mcp_servers\".'guard' ] # c\n" + keys + "\nrequired = true\n\n# Mine.\n[b]\n\n[mcp_servers.guard.env]\nA = 'b'\n",
			"a = 1\n\n# Mine.\n[b]\n",
		},
		{"[mcp_servers.guard]\ncommand = 'x'", "[mcp_servers.guard]\n" + keys, ""},
		{
			"[mcp_servers]\nguard = { command = '/old/guard' }\nb = {}\n",
			"[mcp_servers]\nb = {}\n\n[mcp_servers.guard]\n" + keys + "\n" + passedOn + "\n",
			"[mcp_servers]\nb = {}\n",
		},
	} {
		if got, err := withServerTable(c.edited, serverOf("/new/guard")); err != nil || got != c.repaired {
			t.Errorf("%q is repaired as %q, %v", c.edited, got, err)
		}
		if got, err := withoutServerTable(c.edited); err != nil || got != c.removed {
			t.Errorf("%q is left as %q, %v", c.edited, got, err)
		}
	}
}
