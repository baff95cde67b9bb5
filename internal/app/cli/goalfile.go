package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const maxGoals = 10_000

// entry is one goal of a file. It can name folders, and several workspaces.
type entry struct {
	contracts.Submission
	Workspace  *place  `json:"workspace"`
	Workspaces []place `json:"workspaces"`
	Hidden     string  `json:"hidden"`
	// Include names the files to let into a folder's snapshot, as --include does.
	Include []string `json:"include"`
}

// place is a workspace, which a file may give as a URL or a path alone.
type place contracts.Workspace

func (p *place) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) == nil {
		*p = place{Path: name}
		if strings.Contains(name, "://") || scpLike.MatchString(name) {
			*p = place{Git: name}
		}
		return nil
	}
	if !bytes.HasPrefix(data, []byte("{")) {
		return errors.New("workspace: it must be a path, a URL or an object. Put a name that looks like a number in quotes")
	}
	if err := strict.Decode(data, (*contracts.Workspace)(p)); err != nil {
		return fmt.Errorf("workspace: %w", err)
	}
	return nil
}

// check refuses a workspace that a file gives and that names nothing. Taking the current folder for it could send the wrong files away.
func (p place) check() error {
	if p.Git == "" && p.Path == "" && p.Snapshot == nil {
		return errors.New(`workspace: it names no folder and no git URL. For the folder of this file, write "."`)
	}
	if p.Ref != "" && p.Git == "" && p.Snapshot == nil {
		return errors.New("workspace: ref goes with a git URL. A folder is taken as it stands")
	}
	return nil
}

var scpLike = regexp.MustCompile(`^[^/]+@[^/]+:`)

// readGoals returns a file's goals, one for each workspace. It refuses the whole file for one that is wrong.
func readGoals(name string) (entries []entry, err error) {
	documents, err := readDocuments(name)
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	number := 0
	for _, d := range documents {
		var objects []contracts.JSON
		where := ""
		if d.value.Decode(&objects) != nil {
			objects = []contracts.JSON{d.value}
			where = fmt.Sprintf("line %d: ", d.line)
		}
		for _, object := range objects {
			number++
			fanned, err := fanOut(object)
			err = cmp.Or(err, claimIDs(ids, fanned))
			if err != nil {
				return nil, fmt.Errorf("%s: %sgoal %d: %w", name, where, number, err)
			}
			entries = append(entries, fanned...)
		}
	}
	if len(entries) == 0 || len(entries) > maxGoals {
		return nil, fmt.Errorf("%s holds %d goals, and it must be from 1 to %d", name, len(entries), maxGoals)
	}
	return entries, nil
}

func claimIDs(taken map[string]bool, entries []entry) error {
	for _, goal := range entries {
		if taken[goal.ID] && goal.ID != "" {
			return fmt.Errorf("id: two goals have the id %s", goal.ID)
		}
		taken[goal.ID] = true
	}
	return nil
}

// parseEntry refuses a key that says where files are and has no value, as when a template's variable was not set.
func parseEntry(object contracts.JSON) (e entry, err error) {
	var keys map[string]json.RawMessage
	if !strings.HasPrefix(string(object), "{") || object.Decode(&keys) != nil {
		return e, errors.New(`it must be an object, such as {"goal": "make the tests pass"}`)
	}
	for key, value := range keys {
		namesFiles := slices.Contains([]string{"workspace", "workspaces", "hidden"}, strings.ToLower(key))
		if namesFiles && (string(value) == "null" || string(value) == `""`) {
			return e, fmt.Errorf("%s: it is empty. Give it a value, or leave the key out", key)
		}
	}
	if err := strict.Decode([]byte(object), &e); err != nil {
		return e, err
	}
	if err := errors.Join(intake.CheckGoal(intake.GoalOf(e.Submission)), option.Validate(e.Options)); err != nil {
		return e, err
	}
	if e.ID != "" && !contracts.ValidID(e.ID) {
		return e, errors.New("id: it must be 1 to 64 letters, digits, - or _")
	}
	return e, nil
}

// fanOut returns the goals that one entry of a file stands for.
func fanOut(object contracts.JSON) (entries []entry, err error) {
	e, err := parseEntry(object)
	switch {
	case err != nil:
		return nil, err
	case e.Workspaces == nil:
		return []entry{e}, nil
	case e.Workspace != nil || len(e.Workspaces) == 0 || len(e.ID) > 55:
		return nil, errors.New("workspaces: list at least one, give no workspace beside them, and keep the id to 55 characters")
	}
	for _, workspace := range e.Workspaces {
		goal := e
		goal.Workspace = &workspace
		// An id follows from its workspace, so the list can grow and be submitted again.
		if e.ID != "" {
			goal.ID += "-" + contracts.DigestOf([]byte(contracts.JSONOf(workspace))).Hex()[:8]
		}
		entries = append(entries, goal)
	}
	return entries, nil
}

// upload returns the goal with the folders that it names captured. Relative ones start from dir.
func (e entry) upload(ctx context.Context, c *goals.Client, dir string) (contracts.Submission, error) {
	resolve := func(name string) string {
		if name == "" || filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	submission := e.Submission
	if e.Workspace != nil {
		submission.Workspace = contracts.Workspace(*e.Workspace)
		if err := e.Workspace.check(); err != nil && c.NeedsWorkspace(submission) {
			return submission, err
		}
	}
	folders := goals.Folders{Workspace: resolve(submission.Workspace.Path), Include: e.Include, HeldOut: resolve(e.Hidden)}
	if submission.NamesCommits() && submission.Workspace.Git == "" {
		return c.WithCommits(ctx, submission, folders)
	}
	err := c.Attach(ctx, &submission, folders)
	return submission, err
}
