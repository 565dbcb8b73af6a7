// Package memo remembers results for several goroutines.
package memo

import "sync"

// Map holds results that never change. The zero value is empty.
type Map[K comparable, V any] struct {
	mutex  sync.RWMutex
	values map[K]V
}

// Load returns the result for a key, if it is known.
func (m *Map[K, V]) Load(key K) (value V, known bool) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	value, known = m.values[key]
	return value, known
}

// Store remembers a result, unless there is one already. It returns the one that is remembered.
func (m *Map[K, V]) Store(key K, value V) V {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if first, known := m.values[key]; known {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}

// Get returns the result for a key, and computes it if need be. A failure is not remembered.
// compute may use the map, and two goroutines may both run it.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	if value, known := m.Load(key); known {
		return value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	return m.Store(key, value), nil
}

// Cache holds results for a while. It starts afresh when they weigh more than Most.
type Cache[K comparable, V any] struct {
	Most   int
	held   Map[K, V]
	weight int
}

// Load returns the result for a key, if it is known.
func (c *Cache[K, V]) Load(key K) (value V, known bool) { return c.held.Load(key) }

// Store remembers a result.
func (c *Cache[K, V]) Store(key K, value V, weight int) {
	c.held.mutex.Lock()
	defer c.held.mutex.Unlock()
	if c.held.values == nil || c.weight > c.Most {
		c.held.values, c.weight = map[K]V{}, 0
	}
	c.held.values[key] = value
	c.weight += weight
}
