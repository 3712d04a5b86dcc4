package catalog

import (
	"container/list"
	"sync"
)

// cache keeps the values that were used last, up to a number of bytes. The newest stays even if it is larger.
type cache[K comparable, V any] struct {
	maxBytes int

	mutex sync.Mutex
	bytes int
	byKey map[K]*list.Element
	// byUse holds *cached, the newest in front.
	byUse list.List
}

type cached[K comparable, V any] struct {
	key   K
	value V
	bytes int
}

// get returns the zero value for an unknown key.
func (c *cache[K, V]) get(key K) (value V) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if element := c.byKey[key]; element != nil {
		c.byUse.MoveToFront(element)
		value = element.Value.(*cached[K, V]).value
	}
	return value
}

func (c *cache[K, V]) put(key K, value V, bytes int) {
	const overhead = 300
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byKey == nil {
		c.byKey = map[K]*list.Element{}
	}
	c.remove(c.byKey[key])
	c.byKey[key] = c.byUse.PushFront(&cached[K, V]{key, value, bytes + overhead})
	for c.bytes += bytes + overhead; c.bytes > c.maxBytes && c.byUse.Len() > 1; {
		c.remove(c.byUse.Back())
	}
}

func (c *cache[K, V]) remove(element *list.Element) {
	if element != nil {
		entry := c.byUse.Remove(element).(*cached[K, V])
		delete(c.byKey, entry.key)
		c.bytes -= entry.bytes
	}
}
