package hook

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// keepSessions is how long a session is remembered after its last event.
const keepSessions = 30 * 24 * time.Hour

// session is what is remembered of one of an agent's sessions in one folder.
type session struct {
	Base contracts.Workspace `json:"base"`
	// IsAtRest says that the last event was a stop which Pawl let through.
	IsAtRest bool `json:"at_rest,omitempty"`
	// Trees holds what has become of each working tree at which the agent wanted to stop, by the tree's id.
	Trees map[string]*judgement `json:"trees,omitempty"`
	// Latest is the goal that judges the tree of the last stop. It is empty if that tree was the base.
	Latest string `json:"latest,omitempty"`
	// Unfinished lists the trees whose verdicts were not ready in time, with the oldest first.
	Unfinished []string `json:"unfinished,omitempty"`
	// InARow counts the blocks since the agent last stopped.
	InARow blocks `json:"in_a_row,omitempty"`
	// Raised lists the tests that were weakened or removed, and that the agent has been asked about.
	// Referred lists the changed tests that the user has been told of.
	Raised   []string `json:"raised,omitempty"`
	Referred []string `json:"referred,omitempty"`
}

// blocks counts by the agent's name. One agent may read two files of settings, and so call the hook twice for one stop.
type blocks map[string]int

// judgement is what has become of one tree.
type judgement struct {
	Goal   string `json:"goal"`
	Blocks blocks `json:"blocks,omitempty"`
	// IsSettled says that Pawl has said all that it has to say of the tree.
	IsSettled bool `json:"settled,omitempty"`
}

// Run is the last time that an agent called its hook in a folder.
type Run struct {
	Time time.Time `json:"time"`
	// Told is what the user was told then.
	Told string `json:"told,omitempty"`
}

// records is the folder in Pawl's home that holds the sessions of one project.
type records string

func recordsOf(home, project string) records {
	return records(filepath.Join(home, "hooks", shortDigest(project)))
}

// shortDigest makes a name for a file of any text. A session's id is the agent's to choose.
func shortDigest(text string) string { return contracts.DigestOf([]byte(text)).Hex()[:20] }

func (r records) sessionFile(id string) string {
	return filepath.Join(string(r), "sessions", shortDigest(id)+".json")
}

func (r records) runFile(agent Agent) string { return filepath.Join(string(r), agent.Name+".json") }

func (r records) has(id string) bool {
	_, err := os.Stat(r.sessionFile(id))
	return err == nil
}

// open returns a session, which is empty if it is new. No other call can open it until it is released.
func (r records) open(ctx context.Context, id string, deadline time.Time) (s *session, release func(), err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	release, err = disk.Lock(ctx, r.sessionFile(id)+".lock")
	if err != nil {
		return nil, nil, err
	}
	s = new(session)
	err = readJSON(r.sessionFile(id), s)
	if errors.Is(err, fs.ErrNotExist) {
		r.forgetOldSessions()
		return s, release, nil
	}
	if err != nil {
		release()
	}
	return s, release, err
}

func (r records) save(id string, s *session, agent Agent, answer Answer) error {
	run := Run{Time: time.Now().UTC(), Told: answer.Tell}
	return errors.Join(
		disk.WriteBytes(r.sessionFile(id), []byte(contracts.JSONOf(s))),
		disk.WriteBytes(r.runFile(agent), []byte(contracts.JSONOf(run))),
	)
}

// forgetOldSessions leaves whatever it cannot remove for the next new session.
func (r records) forgetOldSessions() {
	names, _ := filepath.Glob(filepath.Join(string(r), "sessions", "*.json"))
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > keepSessions {
			_ = os.Remove(name)
			_ = os.Remove(name + ".lock")
		}
	}
}

// LastRun returns the agent's last call of its hook in a folder, and whether there has been one.
func (a Agent) LastRun(home, folder string) (run Run, found bool) {
	err := readJSON(recordsOf(home, folder).runFile(a), &run)
	return run, err == nil
}

func readJSON(name string, document any) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, document)
}
