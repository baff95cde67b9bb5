// Package counters keeps named counters in a snapshot and a write-ahead log.
package counters

import "path/filepath"

const (
	logName      = "wal.log"
	snapshotName = "snapshot.json"
)

// Store is a set of durable counters. It is not safe for concurrent use.
type Store struct {
	dir   string
	state snapshot
	log   *journal
}

// Open loads the store in dir, which must exist.
func Open(dir string) (*Store, error) {
	state, err := loadSnapshot(filepath.Join(dir, snapshotName))
	if err != nil {
		return nil, err
	}
	log, ops, err := openJournal(filepath.Join(dir, logName))
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, state: state, log: log}
	for _, o := range ops {
		// An interrupted Compact leaves operations that the snapshot includes.
		if o.seq > state.Seq {
			s.apply(o)
		}
	}
	return s, nil
}

// Add changes a counter durably.
func (s *Store) Add(name string, delta int64) error {
	o := op{seq: s.state.Seq + 1, delta: delta, name: name}
	if err := s.log.append(o); err != nil {
		return err
	}
	s.apply(o)
	return nil
}

// Get returns a counter, or zero if it was never changed.
func (s *Store) Get(name string) int64 { return s.state.Counts[name] }

// Compact folds the log into the snapshot.
func (s *Store) Compact() error {
	if err := s.state.save(filepath.Join(s.dir, snapshotName)); err != nil {
		return err
	}
	return s.log.truncate(0)
}

// Close releases the log.
func (s *Store) Close() error { return s.log.file.Close() }

func (s *Store) apply(o op) {
	s.state.Counts[o.name] += o.delta
	s.state.Seq = o.seq
}
