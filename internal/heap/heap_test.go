package heap

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheLimitFollowsWhatIsInUse(t *testing.T) {
	limit := func() int64 { return debug.SetMemoryLimit(-1) }
	collectUntil := func(what string, holds func() bool) {
		for deadline := time.Now().Add(time.Minute); !holds(); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the limit is %d, and never %s", limit(), what)
			}
		}
	}
	debug.SetMemoryLimit(math.MaxInt64)
	Pace()
	held := make([]byte, 2*allowance)
	collectUntil("rises", func() bool { return limit() > 3*allowance })
	runtime.KeepAlive(held)
	collectUntil("falls", func() bool { return limit() == allowance })
}
