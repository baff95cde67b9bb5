package worksite

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/internal/workspace/outputs"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// ownSetupKey leaves out the tree's own needs, because the command sees only the base.
func (s *Site) ownSetupKey(tool installed) string {
	tool.Needs = s.base.ID
	return s.stepKey(tool, "own set-up", tool.source.dir, tool.source.recipe.Setup)
}

// runOwnSetup runs the set-up command of pawl.toml, unless the slot has its outputs already. The command has
// the network, so it must not see a candidate: the slot moves to the base for it, and back. It runs in this
// slot, and not in one apart, because environments hold the path at which they were made.
func (s *Site) runOwnSetup(ctx context.Context, tool installed) error {
	key := s.ownSetupKey(tool)
	if tool.source.recipe.Setup == "" || s.keeper(ctx).Has(key) {
		return nil
	}
	if err := s.findEveryToolchain(ctx); err != nil {
		return err
	}
	if err := s.Slot.SwitchTo(ctx, s.base.ID); err != nil {
		return err
	}
	onBase := &Site{
		Site:    s.Site,
		Slot:    s.Slot,
		Sandbox: s.Sandbox,
		worker:  s.worker,
		goal:    s.goal,
		role:    settingUp,
		tree:    s.base,
		base:    s.base,
		ready:   true,
	}
	defer onBase.release()
	onBase.Paths = s.base.Paths()
	onBase.Project = onBase.located
	onBase.Run = onBase.prepareAndRun
	err := onBase.recordOwnSetup(ctx, tool.source, key)
	if isTreesFailure(err) {
		// No candidate can mend what goes wrong on the base's files.
		err = fmt.Errorf("the set-up command of pawl.toml could not run: %s", err.Error())
	}
	// The slot goes back to the site's tree whatever has failed.
	errAside := onBase.keeper(ctx).PutAside()
	errSwitch := s.Slot.SwitchTo(ctx, s.tree.ID)
	return errors.Join(err, errAside, errSwitch)
}

// recordOwnSetup runs the toolchain's install and then the set-up command, and keeps what they write under a key.
func (s *Site) recordOwnSetup(ctx context.Context, p project, key string) error {
	tool, err := s.locate(ctx, p, s.private(p.toolchain, "code-cache"))
	if err != nil {
		return err
	}
	if err := s.fetch(ctx, tool); err != nil {
		return err
	}
	if err := s.addRepository(ctx, s.base); err != nil {
		return err
	}
	s.tools = []installed{tool}
	return s.keeper(ctx).Record(key, outputs.DropEdits, func() error {
		if tool.Install != nil {
			if err := tool.Install(ctx, s.Site); err != nil {
				return err
			}
		}
		out, err := s.run(ctx, domain.Command{Argv: []string{"sh", "-c", p.recipe.Setup}, Dir: p.dir, Setup: true, RunsCode: true})
		if err == nil && out.ExitCode != 0 {
			const remedy = "Correct it, or give it the credentials that it needs under [grant.setup_code] in config.toml"
			output := sense.Text(out.Stdout + out.Stderr)
			return fmt.Errorf("the set-up command of pawl.toml exited with status %d: %s\n%s", out.ExitCode, output, remedy)
		}
		return err
	})
}
