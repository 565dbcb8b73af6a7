package testrepos

import (
	"os"
	"os/exec"
	"testing"
)

// isolated is set once the test runs in a network namespace of its own.
const isolated = "GUARD_TEST_ISOLATED"

// OnLoopbackAlone runs the test again, with these flags, where there is no other network. It reports whether this is
// that run.
func OnLoopbackAlone(t testing.TB, flags ...string) bool {
	t.Helper()
	if os.Getenv(isolated) != "" {
		return true
	}
	unshare, ip := Need(t, "unshare"), Need(t, "ip")
	if exec.Command(unshare, "--net", "true").Run() != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("cannot make a network namespace")
		}
		t.Skip("cannot make a network namespace")
	}
	args := []string{"--net", "sh", "-c", `"$0" link set lo up && exec "$@"`, ip, os.Args[0], "-test.run=^" + t.Name() + "$"}
	cmd := exec.Command(unshare, append(args, flags...)...)
	cmd.Env = append(os.Environ(), isolated+"=1", "GUARD_TEST_BINARIES="+Binaries())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}
