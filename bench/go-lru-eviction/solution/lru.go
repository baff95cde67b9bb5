// Package lru is a cache with a budget in bytes.
package lru

import "container/list"

type entry struct {
	key   string
	value []byte
}

// Cache drops its least recently used entries to stay within a budget.
type Cache struct {
	budget int
	size   int
	order  *list.List
	items  map[string]*list.Element
}

// New returns a cache that holds up to budget bytes of values.
func New(budget int) *Cache {
	return &Cache{budget: budget, order: list.New(), items: map[string]*list.Element{}}
}

// Size is the total length of the stored values.
func (c *Cache) Size() int { return c.size }

// Get returns the value of key and marks it as used.
func (c *Cache) Get(key string) ([]byte, bool) {
	el, ok := c.items[key]
	if !ok {
		return nil, false
	}
	c.order.MoveToFront(el)
	return el.Value.(*entry).value, true
}

// Put stores value under key.
func (c *Cache) Put(key string, value []byte) {
	if el, ok := c.items[key]; ok {
		c.remove(el)
	}
	if len(value) > c.budget {
		return
	}
	c.items[key] = c.order.PushFront(&entry{key, value})
	c.size += len(value)
	for c.size > c.budget {
		c.remove(c.order.Back())
	}
}

func (c *Cache) remove(el *list.Element) {
	e := c.order.Remove(el).(*entry)
	delete(c.items, e.key)
	c.size -= len(e.value)
}
