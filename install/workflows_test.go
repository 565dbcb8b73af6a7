package install

import (
	"path/filepath"
	"testing"

	"guard.example/guard/testrepos"
)

func TestTheManualsWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	actionlint := testrepos.Need(t, "actionlint")
	workflows, err := filepath.Glob(filepath.Join(testrepos.Checkout(), "docs", "workflows", "*.yml"))
	if err != nil || len(workflows) == 0 {
		t.Fatalf("found no workflows: %v", err)
	}
	testrepos.New(t).At(".").Exits(0, actionlint, workflows...)
}
