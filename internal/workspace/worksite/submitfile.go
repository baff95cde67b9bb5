package worksite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// SubmitFile is where an outside agent says what a model says in submit. It is at the top of the draft,
// because some agents cannot run a command, and others write nowhere but in their project.
const SubmitFile = ".pawl-submit.json"

const maxSubmitFile = 1 << 20

// TakeSubmitFile returns what an agent has written to SubmitFile, or nil, and leaves the checkout as if it had written nothing.
func (s *Site) TakeSubmitFile(ctx context.Context) ([]byte, error) {
	info, err := s.Files.Lstat(SubmitFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	content, unreadable := s.readSubmitFile(info)
	if err := s.Files.RemoveAll(SubmitFile); err != nil {
		return nil, err
	}
	if _, isTracked := s.tree.Entries[SubmitFile]; !isTracked {
		return content, unreadable
	}
	// The project has such a file of its own, which is not the agent's word.
	tracked, err := s.tree.Read(ctx, SubmitFile)
	if bytes.Equal(content, tracked) {
		content = nil
	}
	return content, errors.Join(unreadable, err, s.Slot.Revert(ctx, []string{SubmitFile}))
}

func (s *Site) readSubmitFile(info fs.FileInfo) ([]byte, error) {
	switch {
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case info.Size() > maxSubmitFile:
		return nil, fmt.Errorf("it is over %d MiB", maxSubmitFile>>20)
	default:
		return s.Files.ReadFile(SubmitFile)
	}
}

// AgentVariables returns the variables that the goal's agent is granted. Whatever their names, they may hold keys.
func (s *Site) AgentVariables() []string { return passed(s.goal.Spec.Options.AgentEnv) }
