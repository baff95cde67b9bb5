package goals

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/disk"
)

// Note is what a Supervisor remembers of a goal from one start to the next. It is no part of the goal's log, and proves nothing.
type Note struct {
	// IsTakenUp says that the supervisor is to run the goal, until that ends or is left waiting.
	IsTakenUp bool `json:"taken_up,omitempty"`
	// IsDismissed says that a person has seen how the goal ended, and wants to do nothing about it.
	IsDismissed bool `json:"dismissed,omitempty"`
	// Successor is the latest goal that the supervisor started in this one's place.
	Successor string `json:"successor,omitempty"`
}

func (c *Client) notesFile() string { return filepath.Join(c.Dirs.Home, "dashboard.json") }

// Notes returns the note of each goal that has one, by its id.
func (c *Client) Notes() (map[string]Note, error) {
	var notes map[string]Note
	data, err := os.ReadFile(c.notesFile())
	if err == nil {
		err = json.Unmarshal(data, &notes)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read (%w). Delete it: it only lists the goals that were taken up or dismissed", c.notesFile(), err)
	}
	if notes == nil {
		notes = map[string]Note{}
	}
	return notes, nil
}

// changeNote changes one goal's note. Two dashboards may share the file, so it is locked meanwhile.
func (c *Client) changeNote(ctx context.Context, id string, change func(*Note)) error {
	release, err := disk.Lock(ctx, c.notesFile()+".lock")
	if err != nil {
		return err
	}
	defer release()
	notes, err := c.Notes()
	if err != nil {
		return err
	}
	note := notes[id]
	change(&note)
	if note == notes[id] {
		return nil
	}
	notes[id] = note
	if note == (Note{}) {
		delete(notes, id)
	}
	data, err := json.Marshal(notes)
	if err != nil {
		return err
	}
	return disk.WriteBytes(c.notesFile(), data)
}

func (s *Supervisor) noteTakenUp(ctx context.Context, id string, isTakenUp bool) error {
	return s.changeNote(ctx, id, func(note *Note) { note.IsTakenUp = isTakenUp })
}

// Dismiss notes that a goal needs nobody any more or, with false, takes that back.
func (c *Client) Dismiss(ctx context.Context, id string, isDismissed bool) error {
	return c.changeNote(ctx, id, func(note *Note) { note.IsDismissed = isDismissed })
}
