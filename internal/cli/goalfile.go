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
	"strings"

	"github.com/pawl-dev/pawl/internal/client"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/detector"
)

const maxGoals = 10_000

// entry is one goal of a file. It can name folders, and several workspaces.
type entry struct {
	contracts.Submission
	Workspace  *place  `json:"workspace"`
	Workspaces []place `json:"workspaces"`
	Hidden     string  `json:"hidden"`
}

// place is a workspace, which a file may give as a URL or a path alone.
type place contracts.Workspace

func (p *place) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) != nil {
		return strictly(data, (*contracts.Workspace)(p))
	}
	if p.Path = name; strings.Contains(name, "://") || scpLike.MatchString(name) {
		*p = place{Git: name}
	}
	return nil
}

var scpLike = regexp.MustCompile(`^[^/]+@[^/]+:`)

func strictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// readGoals returns a file's goals, one for each workspace. It refuses the whole file for one that is wrong.
func readGoals(name string) (goals []entry, err error) {
	documents, err := readDocuments(name)
	if err != nil {
		return nil, err
	}
	var objects []contracts.JSON
	for _, document := range documents {
		var list []contracts.JSON
		if document.Decode(&list) != nil {
			list = []contracts.JSON{document}
		}
		objects = append(objects, list...)
	}
	ids := map[string]bool{}
	for i, object := range objects {
		fanned, err := fanOut(object)
		for _, goal := range fanned {
			if ids[goal.ID] && goal.ID != "" {
				err = fmt.Errorf("id: two goals have the id %s", goal.ID)
			}
			ids[goal.ID] = true
		}
		if err != nil {
			return nil, fmt.Errorf("%s: goal %d: %w", name, i+1, err)
		}
		goals = append(goals, fanned...)
	}
	if len(goals) == 0 || len(goals) > maxGoals {
		return nil, fmt.Errorf("%s holds %d goals, and it must be from 1 to %d", name, len(goals), maxGoals)
	}
	return goals, nil
}

func fanOut(object contracts.JSON) (goals []entry, err error) {
	var e entry
	if !strings.HasPrefix(string(object), "{") {
		return nil, errors.New(`it must be an object, such as {"goal": "make the tests pass"}`)
	}
	if err := strictly([]byte(object), &e); err != nil {
		return nil, err
	}
	switch err := errors.Join(detector.CheckGoal(e.Goal), config.Validate(e.Options)); {
	case err != nil:
		return nil, err
	case e.ID != "" && !contracts.ValidID(e.ID):
		return nil, errors.New("id: it must be 1 to 64 letters, digits, - or _")
	case e.Workspaces == nil:
		return []entry{e}, nil
	case e.Workspace != nil || len(e.Workspaces) == 0 || len(e.ID) > 55:
		return nil, errors.New("workspaces: list at least one, give no workspace beside them, and keep the id to 55 characters")
	}
	for _, workspace := range e.Workspaces {
		goal := e
		// An id follows from its workspace, so the list can grow and be submitted again.
		if goal.Workspace = &workspace; e.ID != "" {
			goal.ID += "-" + contracts.DigestOf([]byte(contracts.JSONOf(workspace))).Hex()[:8]
		}
		goals = append(goals, goal)
	}
	return goals, nil
}

// upload captures the folders that a goal names. Relative ones start from dir.
func (a *app) upload(ctx context.Context, c *client.Client, e entry, dir string) (contracts.Submission, error) {
	within := func(name string) string {
		if name == "" || filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	s, m := e.Submission, &measure{accept: e.Accept, hidden: within(e.Hidden)}
	if s.Workspace = contracts.Workspace(*cmp.Or(e.Workspace, new(place))); s.Workspace.Git == "" && s.Workspace.Snapshot == nil && c.Detector(nil).NeedsWorkspace(s) {
		folder, err := realFolder(cmp.Or(within(s.Workspace.Path), a.workspace, "."))
		if err == nil {
			s.Workspace, err = c.Snapshots.Capture(ctx, folder, m.hiddenDir(), a.dirs.Home, a.dirs.Cache)
		}
		if err != nil {
			return s, err
		}
	}
	err := m.addTo(ctx, c, &s)
	return s, err
}
