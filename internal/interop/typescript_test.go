package interop

import (
	"os"
	"path/filepath"
	"testing"

	"guard.example/guard/testrepos"
)

func TestTypeScriptClient(t *testing.T) {
	t.Parallel()
	node, modules := testrepos.Need(t, "node"), os.Getenv("NODE_PATH")
	if modules == "" && os.Getenv("CI") == "" {
		t.Skip("NODE_PATH does not lead to @modelcontextprotocol/sdk")
	}
	testrepos.NeedMCP(t)
	_, dev := newClone(t)
	dev.Git("branch", "done")
	dev.With("NODE_PATH="+modules).Exits(0, node, filepath.Join(testrepos.Checkout(), "internal/interop/testdata/client.cjs"))
	if dev.Tip("done") != "" || dev.Tip("again") != dev.Tip("main") || dev.Tip("t") == "" {
		t.Errorf("the refs are:\n%s", dev.Refs())
	}
}
