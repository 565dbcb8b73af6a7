// Package heap paces the garbage collector for work that reads much of a history.
package heap

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// allowance is what the process may take before the collector works harder than it must.
const allowance = 172 << 20

var paced sync.Once

// Pace lets garbage pile up while the process is small, and collects it more often near the allowance. Go's own pace
// spends a sixth of a large check on collecting, and still doubles what is in use.
func Pace() {
	paced.Do(func() {
		if debug.SetMemoryLimit(-1) != math.MaxInt64 {
			return // Whoever runs guard has set GOMEMLIMIT.
		}
		debug.SetGCPercent(400)
		follow(struct{}{})
	})
}

// follow sets the limit anew after each collection. A fixed one would leave a larger search no time for anything else.
func follow(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(allowance, int64(live[0].Value.Uint64())*3/2))
	runtime.AddCleanup(new(*int), follow, struct{}{})
}
