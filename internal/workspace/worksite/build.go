package worksite

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/workspace/outputs"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// buildAll is the build phase. The slot must hold exactly the site's tree.
func (s *Site) buildAll(ctx context.Context) (failure error) {
	defer s.restartClock()
	for _, tool := range s.tools {
		if err := s.runOwnSetup(ctx, tool); err != nil {
			return err
		}
	}
	if err := s.addRepository(ctx, s.tree); err != nil {
		return err
	}
	for _, tool := range s.tools {
		if tool.unresolved {
			continue
		}
		err := s.build(ctx, tool)
		if err != nil && !isTreesFailure(err) {
			return err
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}

// build installs one project's dependencies into the checkout, and then builds it if any check needs that.
func (s *Site) build(ctx context.Context, tool installed) error {
	if err := s.install(ctx, tool); err != nil {
		return err
	}
	if tool.Attach != nil {
		// The tree is in the way, as it is when it has a file where a project was.
		if err := tool.Attach(s.Site); err != nil {
			return domain.Unresolved(err.Error())
		}
	}
	needsBuild := slices.ContainsFunc(s.checks, func(check contracts.Check) bool { return !check.SourceOnly })
	if !needsBuild {
		return nil
	}
	s.restartClock()
	wholeTree := s.base.ID + s.tree.ID
	if command := tool.source.recipe.Build; command != "" {
		return s.step(ctx, s.stepKey(tool, "own build", tool.source.dir, command, wholeTree), outputs.KeepEdits, func() error {
			return s.runOwnBuild(ctx, tool.source.dir, command)
		})
	}
	if tool.Build == nil {
		return nil
	}
	return s.step(ctx, s.stepKey(tool, "build", cmp.Or(tool.BuiltFrom, wholeTree)), outputs.KeepEdits, func() error {
		return tool.Build(ctx, s.Site)
	})
}

// install brings a project's dependencies into the checkout: what its own set-up command made, or else what its toolchain installs.
func (s *Site) install(ctx context.Context, tool installed) error {
	if tool.source.recipe.Setup != "" {
		restored, err := s.keeper(ctx).Restore(s.ownSetupKey(tool))
		if err == nil && !restored {
			return domain.Unresolved("the tree has files where the set-up command of pawl.toml puts its own, or lacks their folder")
		}
		return err
	}
	if tool.Install == nil {
		return nil
	}
	s.left = setupTimeout
	return s.step(ctx, s.stepKey(tool, "install"), outputs.DropEdits, func() error { return tool.Install(ctx, s.Site) })
}

// step brings back what a step wrote the last time, or else runs it.
func (s *Site) step(ctx context.Context, key string, edits outputs.Edits, run func() error) error {
	restored, err := s.keeper(ctx).Restore(key)
	if err != nil || restored {
		return err
	}
	return s.keeper(ctx).Record(key, edits, run)
}

// stepKey digests all that a step's result depends on.
func (s *Site) stepKey(tool installed, more ...string) string {
	spec := s.goal.Spec
	surroundings := contracts.JSONOf([]any{spec.Rig.Env, spec.Workspace.Tag, s.worker.Grants, passed(s.worker.Grants.Checks.Env)})
	always := []string{thisBuild(), s.Root, string(surroundings), tool.source.toolchain.ID, tool.generation, tool.Version, tool.Needs}
	return key(slices.Concat(more, always)...)
}

// keeper returns what keeps the outputs of the site's slot, ready for work within ctx.
func (s *Site) keeper(ctx context.Context) *outputs.Keeper {
	s.kept.Dir = filepath.Join(filepath.Dir(s.Slot.Dir), "outputs")
	s.kept.Checkout = outputs.Checkout{
		Dir:    s.Slot.Dir,
		Object: func(path string) string { return s.tree.Entries[path].Object },
		Reset:  func(paths []string) error { return s.Slot.Revert(ctx, paths) },
	}
	return &s.kept
}

// restartClock gives the commands that follow the full time of one check.
func (s *Site) restartClock() { s.left = time.Duration(s.goal.Spec.Options.CheckTimeout) }

func (s *Site) runOwnBuild(ctx context.Context, dir, command string) error {
	if info, _ := s.Files.Stat(dir); info == nil || !info.IsDir() {
		return domain.Unbuilt("the folder " + dir + " is gone")
	}
	out, err := s.run(ctx, domain.Command{Argv: []string{"sh", "-c", command}, Dir: dir})
	if err == nil && out.ExitCode != 0 {
		output := sense.Text(out.Stdout + out.Stderr)
		return domain.Unbuilt(fmt.Sprintf("the build command of pawl.toml exited with status %d\n%s", out.ExitCode, output))
	}
	return err
}
