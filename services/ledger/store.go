package ledger

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Ledger is the path of a ledger's file. bbolt locks other processes out, so
// the file is held only for one batch or query.
type Ledger string

var (
	metaBucket    = []byte("meta")    // the format, and the place in the stream
	recordBucket  = []byte("records") // goal, 0, sequence → the record's bytes
	goalBucket    = []byte("goals")   // goal → its summary
	startedBucket = []byte("started") // start time, goal → goal

	formatKey, bookmarkKey = []byte("format"), []byte("place")
)

// ErrBroken says that a record does not continue its goal's chain.
var ErrBroken = errors.New("the chain is broken")

// summary is what a goal's records fold into.
type summary struct {
	Head   journal.Head     `json:"head"`
	Result contracts.Result `json:"result"`
}

func (s summary) after(record journal.Sealed) summary {
	return summary{Head: record.Head(), Result: journal.FoldRecord(s.Result, record)}
}

func recordKey(goal string, seq int) []byte {
	return binary.BigEndian.AppendUint64([]byte(goal+"\x00"), uint64(seq))
}

func startedKey(r contracts.Result) []byte {
	return append(binary.BigEndian.AppendUint64(nil, uint64(r.Started.UnixNano())), r.ID...)
}

// damaged returns the error for a file that cannot be read, with the remedy.
func damaged(cause any) error {
	return fmt.Errorf("the file is damaged (%v). Move it away or delete it: it is only a copy of the goals' streams, and Pawl builds it again from them", cause)
}

func (l Ledger) transact(write bool, do func(*bbolt.Tx) error) (err error) {
	// bbolt panics on some damaged pages, and reads past the end of a file that is cut short.
	panickedBefore := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(panickedBefore)
	defer func() {
		if damage := recover(); damage != nil {
			err = damaged(damage)
		}
		if err != nil {
			err = fmt.Errorf("ledger %s: %w", l, err)
		}
	}()
	db, err := bbolt.Open(string(l), 0o600, &bbolt.Options{Timeout: time.Minute, ReadOnly: !write})
	isSystemsFault := errors.As(err, new(syscall.Errno)) || errors.Is(err, bolterrors.ErrTimeout)
	switch {
	case isSystemsFault:
		return err
	case err != nil:
		return damaged(err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if write {
		return db.Update(func(tx *bbolt.Tx) error {
			if err := prepare(tx); err != nil {
				return err
			}
			return do(tx)
		})
	}
	return db.View(func(tx *bbolt.Tx) error {
		if tx.Bucket(metaBucket) == nil {
			return nil
		}
		if err := checkFormat(tx); err != nil {
			return err
		}
		return do(tx)
	})
}

// view does nothing if the ledger has yet to be written.
func (l Ledger) view(do func(*bbolt.Tx) error) error {
	if info, err := os.Stat(string(l)); errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() == 0) {
		return nil
	}
	return l.transact(false, do)
}

func prepare(tx *bbolt.Tx) error {
	if tx.Bucket(metaBucket) != nil {
		return checkFormat(tx)
	}
	for _, name := range [][]byte{metaBucket, recordBucket, goalBucket, startedBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(contracts.Format)))
}

func checkFormat(tx *bbolt.Tx) error {
	format, _ := strconv.Atoi(string(tx.Bucket(metaBucket).Get(formatKey))) // none reads as 0, which is refused
	return contracts.CheckFormat("it", format)
}

// Add stores records in one batch. One that is already there changes nothing.
func (l Ledger) Add(records ...journal.Sealed) error {
	return l.transact(true, func(tx *bbolt.Tx) error {
		for _, record := range records {
			if err := add(tx, record); err != nil {
				return err
			}
		}
		return nil
	})
}

func add(tx *bbolt.Tx, record journal.Sealed) error {
	records := tx.Bucket(recordBucket)
	key := recordKey(record.Goal, record.Seq)
	if bytes.Equal(records.Get(key), record.Bytes) {
		return nil
	}
	s, err := summaryOf(tx, []byte(record.Goal))
	if err != nil {
		return err
	}
	if !s.Result.Removed.IsZero() && record.Seq < s.Head.Seq {
		return nil
	}
	if err := s.Head.Admits(record); err != nil {
		return fmt.Errorf("%w for goal %s: %w", ErrBroken, record.Goal, err)
	}
	for seq := 1; seq <= s.Head.Seq && record.Tombstone() != nil; seq++ {
		if err := records.Delete(recordKey(record.Goal, seq)); err != nil {
			return err
		}
	}
	s = s.after(record)
	data, err := json.Marshal(s)
	return errors.Join(err,
		records.Put(key, record.Bytes),
		tx.Bucket(goalBucket).Put([]byte(record.Goal), data),
		tx.Bucket(startedBucket).Put(startedKey(s.Result), []byte(record.Goal)),
	)
}

func summaryOf(tx *bbolt.Tx, goal []byte) (s summary, err error) {
	if data := tx.Bucket(goalBucket).Get(goal); data != nil {
		if err := json.Unmarshal(data, &s); err != nil {
			return s, damaged(err)
		}
	}
	return s, nil
}

// recordsOf returns a goal's records after a sequence number, as far as they can be read, and how many there are.
func recordsOf(tx *bbolt.Tx, goal string, after int) (records []journal.Sealed, stored int, fault error) {
	prefix := []byte(goal + "\x00")
	cursor := tx.Bucket(recordBucket).Cursor()
	for key, data := cursor.Seek(recordKey(goal, after+1)); bytes.HasPrefix(key, prefix); key, data = cursor.Next() {
		stored++
		if fault == nil {
			var record journal.Sealed
			record, fault = journal.Parse(bytes.Clone(data))
			records = append(records, record)
		}
	}
	return records, stored, fault
}
