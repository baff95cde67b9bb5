package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Log is a file with a line of JSON for each trial, from which a run goes on.
type Log struct {
	Trials []Trial
	// Close gives the file up.
	Close func()
	path  string
}

// OpenLog refuses a file of trials under other settings.
func OpenLog(path string, settings contracts.Digest) (*Log, error) {
	release, err := disk.TryLock(path + ".lock")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l := &Log{path: path}
	l.Close = func() {
		// A lock file that stays is harmless.
		_ = os.Remove(path + ".lock")
		release()
	}
	if err := l.read(settings); err != nil {
		l.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

func (l *Log) read(settings contracts.Digest) error {
	data, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	for decoder.More() {
		var t Trial
		if err := decoder.Decode(&t); err != nil {
			return err
		}
		if err := contracts.CheckFormat(fmt.Sprint("trial ", len(l.Trials)+1), t.Format); err != nil {
			return err
		}
		if t.Settings != settings {
			return fmt.Errorf("it holds trials of %s under other settings: name another file with --out", t.Subject)
		}
		l.Trials = append(l.Trials, t)
	}
	return nil
}

// Find returns the trial of the same task, arm and repeat.
func (l *Log) Find(like Trial) (Trial, bool) {
	return lists.Find(l.Trials, func(t Trial) bool { return t.Task == like.Task && t.Arm == like.Arm && t.Repeat == like.Repeat })
}

// Add writes the whole file again, so that a crash leaves no half of a line.
func (l *Log) Add(t Trial) error {
	l.Trials = append(l.Trials, t)
	var lines strings.Builder
	for _, t := range l.Trials {
		lines.WriteString(string(contracts.JSONOf(t)) + "\n")
	}
	return disk.WriteBytes(l.path, []byte(lines.String()))
}
