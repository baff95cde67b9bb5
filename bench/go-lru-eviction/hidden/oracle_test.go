package lru_test

import (
	"bytes"
	"math/rand"
	"slices"
	"testing"

	"example.com/lru"
)

func TestOracleMatchesModel(t *testing.T) {
	const budget = 10
	rng := rand.New(rand.NewSource(1))
	c := lru.New(budget)
	var order []string
	values := map[string][]byte{}
	size := func() (n int) {
		for _, v := range values {
			n += len(v)
		}
		return n
	}
	for step := range 3000 {
		key := string(rune('a' + rng.Intn(6)))
		order = slices.DeleteFunc(order, func(k string) bool { return k == key })
		if rng.Intn(2) == 0 {
			want, present := values[key]
			if got, ok := c.Get(key); ok != present || !bytes.Equal(got, want) {
				t.Fatalf("step %d: Get(%s) = %v, %v; want %v, %v", step, key, got, ok, want, present)
			}
		} else {
			v := bytes.Repeat([]byte{byte(step)}, 1+rng.Intn(budget+2))
			c.Put(key, v)
			delete(values, key)
			if len(v) <= budget {
				values[key] = v
			}
		}
		if _, ok := values[key]; ok {
			order = append(order, key)
		}
		for size() > budget {
			delete(values, order[0])
			order = order[1:]
		}
		if c.Size() != size() {
			t.Fatalf("step %d: Size = %d, want %d", step, c.Size(), size())
		}
	}
}
