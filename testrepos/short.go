package testrepos

import "testing"

// AnyGit marks a test whose result does not depend on git's version, ref format or hash. go test -short skips it, which is how
// CI runs every git but the first.
func AnyGit(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("does not depend on the git under test")
	}
}
