package tree

import (
	"sync"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/object"
)

// blobCache remembers blobs. The search reads every version of a file, and the comparison asks for many of them again.
// If they do not all fit, it is better to keep most than to start afresh just before they are needed. So the first
// shelf stays once it is full, and only the recent one is emptied.
type blobCache struct {
	mutex         sync.RWMutex
	first, recent *shelf
}

const (
	firstShelfSize, recentShelfSize = 36 << 20, 4 << 20
	// largestCached keeps a few large blobs, which are mostly generated, from driving out thousands of others.
	largestCached = 1 << 20
)

func newBlobCache() *blobCache { return &blobCache{first: newShelf(), recent: newShelf()} }

// add remembers a blob, and returns the sum of its chunks.
func (c *blobCache) add(id object.ID, content []byte) (sum uint64) {
	if len(content) > largestCached {
		return lines.Sum(lines.AppendChunks(nil, content))
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.first.size < firstShelfSize {
		return c.first.add(id, content)
	}
	if c.recent.size > recentShelfSize {
		c.recent = newShelf()
	}
	return c.recent.add(id, content)
}

// keep is add for a blob that cannot be read again.
func (c *blobCache) keep(id object.ID, content []byte) (sum uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.first.add(id, content)
}

func (c *blobCache) text(id object.ID) (_ lines.Text, cached bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, s := range [...]*shelf{c.first, c.recent} {
		if positions, cached := s.blobs[id]; cached {
			return s.text(positions), true
		}
	}
	return nil, false
}

func (c *blobCache) chunks(id object.ID) (_ []lines.Chunk, cached bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, s := range [...]*shelf{c.first, c.recent} {
		if positions, cached := s.blobs[id]; cached {
			return s.chunksOf(positions), true
		}
	}
	return nil, false
}

// unshared returns the chunks of two blobs without the passages that both have, if both are on one shelf.
func (c *blobCache) unshared(old, new object.ID) (oldOnly, newOnly []lines.Chunk, cached bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, s := range [...]*shelf{c.first, c.recent} {
		before, hasOld := s.blobs[old]
		if after, hasNew := s.blobs[new]; hasOld && hasNew {
			before, after = lines.Unshared(before, after)
			return s.chunksOf(before), s.chunksOf(after), true
		}
	}
	return nil, nil, false
}
