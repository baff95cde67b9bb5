package worksite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/internal/workspace/scratch"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// keepScratch outlasts a night's wait for a person. A worker is not told when a goal ends, so that is when its spaces go.
const keepScratch = 24 * time.Hour

// These tell a model that its commands will not find what the earlier ones left.
const (
	whatLasts     = "/tmp, the home and ignored files"
	toldOfReset   = "[" + whatLasts + " were reset before this call, and so was git's stash. The draft has all of your edits]\n"
	toldOfSidecar = "[" + whatLasts + " are reset after each command, because this project's test servers must start afresh]\n"
)

// scratchUse is a request's use of the space in which a model's commands leave things.
type scratchUse struct {
	ref  contracts.Ref
	name string
	// space is nil until a command asks for it.
	space *scratch.Space
}

// OfferScratch names the space for a command that asks for one. The name is what KeepScratch last returned in the same line of work.
func (s *Site) OfferScratch(ref contracts.Ref, name string) {
	s.scratch = &scratchUse{ref: ref, name: name}
}

// runWithScratch runs a command among what the earlier ones left. The site is prepared by now, so no download and no build sees any of it.
func (s *Site) runWithScratch(ctx context.Context, c domain.Command) (domain.Output, error) {
	if err := s.openScratch(); err != nil {
		return domain.Output{}, fmt.Errorf("bring back %s: %w", whatLasts, err)
	}
	space := s.scratch.space
	out, err := s.runBesideSidecars(ctx, c, func(command *sandbox.Command) {
		command.Home = space.Home()
		command.Temp = space.Temp()
	})
	if err := space.KeepStash(s.Slot.Dir); err != nil {
		out.Stderr += "\npawl: git's stash could not be kept: " + err.Error() + "\n"
	}
	return out, err
}

func (s *Site) openScratch() error {
	if s.scratch.space != nil {
		return errors.New("only one command of a call can have them")
	}
	all := filepath.Join(s.home(), "scratch")
	space, err := scratch.Open(all, s.scratch.ref, s.scratch.name)
	if err != nil {
		return err
	}
	s.scratch.space = space
	if s.scratch.name == "" {
		// What cannot be removed now goes with the workspace's cache.
		_ = removeUnused(all, keepScratch)
	}
	return space.Restore(s.Slot.Dir)
}

// KeepScratch puts away what a command has left outside the tree, but for the files that isDenied names. It comes after Commit.
// It returns the space's next name and anything that the model must be told. Both are "" if no command asked for the space.
func (s *Site) KeepScratch(ctx context.Context, isDenied func(path string) bool) (name, notice string) {
	if s.scratch == nil || s.scratch.space == nil {
		return "", ""
	}
	space := s.scratch.space
	if space.WasReset {
		notice = toldOfReset
	}
	err := s.keepLeftovers(ctx, isDenied)
	if err == nil && space.Size() > scratch.MaxSize {
		err = fmt.Errorf("together they were over %d GiB", scratch.MaxSize>>30)
	}
	hasSidecars := len(s.goal.Spec.Rig.Sidecars) > 0
	switch {
	case hasSidecars:
		notice += toldOfSidecar
	case err != nil:
		notice += fmt.Sprintf("[%s were reset after this call: %s]\n", whatLasts, err)
	}
	if hasSidecars || err != nil {
		// What stays in spite of this is the same model's own.
		_ = space.Clear()
	}
	// If the space cannot be closed, the next request does not find it, and says so.
	name, _ = space.Close()
	return name, notice
}

func (s *Site) keepLeftovers(ctx context.Context, isDenied func(path string) bool) error {
	if !s.isCommitted {
		if _, err := s.Commit(ctx); err != nil {
			// What is not ignored would else be brought back, and spoil the next commit too.
			return err
		}
	}
	paths, err := s.Slot.Leftovers(ctx)
	if err != nil {
		return err
	}
	return s.scratch.space.Keep(s.Slot.Dir, lists.Without(paths, isDenied))
}
