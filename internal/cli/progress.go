package cli

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"guard.example/guard/internal/text"
)

// Progress is a line on the terminal that shows that slow work is going on.
type Progress struct {
	done, total atomic.Int64
	stop        chan struct{}
	drawing     sync.WaitGroup
}

const (
	progressDelay = time.Second
	progressFrame = 100 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// Progress starts a progress line. It shows only on a terminal, and only once the work has taken a second.
// Nothing else may write to the terminal, or prompt on it, before Stop.
func (c *Console) Progress(label string) *Progress {
	p := &Progress{stop: make(chan struct{})}
	columns := width(c.Err)
	if columns == 0 {
		return p
	}
	p.drawing.Go(func() {
		started, erase := time.Now(), ""
		for wait := progressDelay; ; wait, erase = progressFrame, eraseLine {
			select {
			case <-p.stop:
				fmt.Fprint(c.Err, erase)
				return
			case <-time.After(wait):
				fmt.Fprint(c.Err, eraseLine, text.Clip(label+": "+p.status(started), columns-1))
			}
		}
	})
	return p
}

func (p *Progress) status(started time.Time) string {
	if total := p.total.Load(); total > 0 {
		return fmt.Sprintf("%d of %d", p.done.Load(), total)
	}
	return time.Since(started).Truncate(time.Second).String()
}

// Count says how far the work is. Any goroutine may call it.
func (p *Progress) Count(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

// Stop erases the line.
func (p *Progress) Stop() {
	close(p.stop)
	p.drawing.Wait()
}
