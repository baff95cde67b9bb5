package counters

import (
	"errors"
	"fmt"
	"io"
	"os"
)

type journal struct{ file *os.File }

// openJournal opens the log for appending and returns the operations in it.
func openJournal(path string) (*journal, []op, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, nil, err
	}
	j := &journal{file}
	ops, err := j.read()
	if err != nil {
		file.Close()
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	return j, ops, nil
}

func (j *journal) read() ([]op, error) {
	data, err := io.ReadAll(j.file)
	if err != nil {
		return nil, err
	}
	var ops []op
	for remaining := data; len(remaining) > 0; {
		payload, rest, err := unframe(remaining)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return ops, j.truncate(len(data) - len(remaining))
		}
		if err != nil {
			return nil, err
		}
		o, err := decodeOp(payload)
		if err != nil {
			return nil, err
		}
		ops = append(ops, o)
		remaining = rest
	}
	return ops, nil
}

func (j *journal) append(o op) error {
	if _, err := j.file.Write(frame(o.encode())); err != nil {
		return err
	}
	return j.file.Sync()
}

func (j *journal) truncate(size int) error {
	if err := j.file.Truncate(int64(size)); err != nil {
		return err
	}
	return j.file.Sync()
}
