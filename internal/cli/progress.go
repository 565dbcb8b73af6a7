package cli

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"

	"guard.example/guard/internal/text"
)

const (
	progressDelay = time.Second
	progressFrame = 100 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// Progress starts a progress line. It shows only on a terminal, and only once the work has taken a second.
// Nothing else may write to the terminal, or prompt on it, before stop.
func (c Console) Progress(label string) (count func(done, total int), stop func()) {
	columns := width(c.Err)
	if columns == 0 {
		return func(int, int) {}, func() {}
	}
	var counted atomic.Pointer[string]
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		started, erase := time.Now(), ""
		for wait := progressDelay; ; wait, erase = progressFrame, eraseLine {
			select {
			case <-stopping:
				fmt.Fprint(c.Err, erase)
				return
			case <-time.After(wait):
				status := cmp.Or(counted.Load(), new(time.Since(started).Truncate(time.Second).String()))
				fmt.Fprint(c.Err, eraseLine, text.Clip(label+": "+*status, columns-1))
			}
		}
	}()
	count = func(done, total int) { counted.Store(new(fmt.Sprintf("%d of %d", done, total))) }
	return count, func() { close(stopping); <-stopped }
}

// Announce prints a whole line, only on a terminal. It is never redrawn, so a prompt can follow it.
func (c Console) Announce(label string) {
	if width(c.Err) > 0 {
		fmt.Fprintln(c.Err, text.Escape(label)+"...")
	}
}
