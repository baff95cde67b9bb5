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
	metaBucket    = []byte("meta")    // the format, and the bookmark in the stream
	recordBucket  = []byte("records") // goal, 0, sequence → the record's bytes
	goalBucket    = []byte("goals")   // goal → its summary
	startedBucket = []byte("started") // start time, goal → goal

	formatKey   = []byte("format")
	bookmarkKey = []byte("place")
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
	return fmt.Errorf("the file is damaged (%v). Move it away or delete it: "+
		"it is only a copy of the goals' streams, and Pawl builds it again from them", cause)
}

// withFile opens the file for as long as use takes. Whatever goes wrong comes back as an error that names the file.
func (l Ledger) withFile(options bbolt.Options, use func(*bbolt.DB) error) (err error) {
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
	options.Timeout = time.Minute
	db, err := bbolt.Open(string(l), 0o600, &options)
	isSystemsFault := errors.As(err, new(syscall.Errno)) || errors.Is(err, bolterrors.ErrTimeout)
	switch {
	case isSystemsFault:
		return err
	case err != nil:
		return damaged(err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return use(db)
}

// update runs a transaction that writes, and creates the ledger if need be.
func (l Ledger) update(do func(*bbolt.Tx) error) error {
	return l.withFile(bbolt.Options{}, func(db *bbolt.DB) error {
		return db.Update(func(tx *bbolt.Tx) error {
			if err := prepare(tx); err != nil {
				return err
			}
			return do(tx)
		})
	})
}

// view runs a transaction that reads. It does nothing if the ledger has yet to be written.
func (l Ledger) view(do func(*bbolt.Tx) error) error {
	info, err := os.Stat(string(l))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() == 0) {
		return nil
	}
	return l.withFile(bbolt.Options{ReadOnly: true}, func(db *bbolt.DB) error {
		return db.View(func(tx *bbolt.Tx) error {
			if tx.Bucket(metaBucket) == nil {
				return nil
			}
			if err := checkFormat(tx); err != nil {
				return err
			}
			return do(tx)
		})
	})
}

// prepare makes the buckets of a new file, and checks the format of an old one.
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
	// A format that is missing reads as 0, which is refused.
	format, _ := strconv.Atoi(string(tx.Bucket(metaBucket).Get(formatKey)))
	return contracts.CheckFormat("it", format)
}

// Add stores records in one batch. One that is already there changes nothing.
func (l Ledger) Add(records ...journal.Sealed) error {
	return l.update(func(tx *bbolt.Tx) error {
		for _, record := range records {
			if err := add(tx, record); err != nil {
				return err
			}
		}
		return nil
	})
}

// add stores a record, and brings its goal's summary up to date. A tombstone takes the place of the records before it.
func add(tx *bbolt.Tx, record journal.Sealed) error {
	key := recordKey(record.Goal, record.Seq)
	if bytes.Equal(tx.Bucket(recordBucket).Get(key), record.Bytes) {
		return nil
	}
	s, err := summaryOf(tx, []byte(record.Goal))
	if err != nil {
		return err
	}
	isBeforeTombstone := !s.Result.Removed.IsZero() && record.Seq < s.Head.Seq
	if isBeforeTombstone {
		return nil
	}
	if err := s.Head.Admits(record); err != nil {
		return fmt.Errorf("%w for goal %s: %w", ErrBroken, record.Goal, err)
	}
	if record.Tombstone() != nil {
		if err := deleteRecords(tx, record.Goal, s.Head.Seq); err != nil {
			return err
		}
	}
	if err := tx.Bucket(recordBucket).Put(key, record.Bytes); err != nil {
		return err
	}
	return putSummary(tx, []byte(record.Goal), s.after(record))
}

func deleteRecords(tx *bbolt.Tx, goal string, last int) error {
	for seq := 1; seq <= last; seq++ {
		if err := tx.Bucket(recordBucket).Delete(recordKey(goal, seq)); err != nil {
			return err
		}
	}
	return nil
}

func putSummary(tx *bbolt.Tx, goal []byte, s summary) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := tx.Bucket(goalBucket).Put(goal, data); err != nil {
		return err
	}
	return tx.Bucket(startedBucket).Put(startedKey(s.Result), goal)
}

// summaryOf returns the zero summary for a goal that the ledger does not have.
func summaryOf(tx *bbolt.Tx, goal []byte) (s summary, err error) {
	data := tx.Bucket(goalBucket).Get(goal)
	if data == nil {
		return s, nil
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, damaged(err)
	}
	return s, nil
}

// recordsOf returns a goal's records after a sequence number, as far as they can be read. The count includes any that cannot.
func recordsOf(tx *bbolt.Tx, goal string, after int) (records []journal.Sealed, count int, fault error) {
	prefix := []byte(goal + "\x00")
	cursor := tx.Bucket(recordBucket).Cursor()
	for key, data := cursor.Seek(recordKey(goal, after+1)); bytes.HasPrefix(key, prefix); key, data = cursor.Next() {
		count++
		if fault == nil {
			var record journal.Sealed
			// The data is valid only within the transaction.
			record, fault = journal.Parse(bytes.Clone(data))
			records = append(records, record)
		}
	}
	return records, count, fault
}
