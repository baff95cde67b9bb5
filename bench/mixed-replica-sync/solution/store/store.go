// Package store keeps the latest change of every key.
package store

// Change is the latest write to a key.
type Change struct {
	Seq     int64  `json:"seq"`
	Key     string `json:"key"`
	Value   string `json:"value"`
	Deleted bool   `json:"deleted,omitempty"`
}

// Store is a map whose writes are numbered from 1.
type Store struct {
	latest map[string]Change
	head   int64
	purged int64 // the newest tombstone that Compact has forgotten
}

// New returns an empty store.
func New() *Store { return &Store{latest: map[string]Change{}} }

// Put sets a key.
func (s *Store) Put(key, value string) {
	s.head++
	s.latest[key] = Change{Seq: s.head, Key: key, Value: value}
}

// Delete replaces a live key with a tombstone.
func (s *Store) Delete(key string) {
	if c, ok := s.latest[key]; ok && !c.Deleted {
		s.head++
		s.latest[key] = Change{Seq: s.head, Key: key, Deleted: true}
	}
}

// Compact forgets all tombstones and returns how many keys remain.
func (s *Store) Compact() int {
	for key, c := range s.latest {
		if c.Deleted {
			s.purged = max(s.purged, c.Seq)
			delete(s.latest, key)
		}
	}
	return len(s.latest)
}
