package worksite

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	sidecarFailed = "pawl: the sidecar "
	// The arguments are the top of the tree, a name, command and probe for each
	// sidecar, "--", and the command. The supervisor ends the sidecars with it.
	withSidecars = `top=$1; shift
while [ "$1" != -- ]; do
	log=$TMPDIR/sidecar-$#.log
	(cd "$top" && sh -c "$2" || : > "$log.failed") > "$log" 2>&1 &
	deadline=$(($(date +%s) + 60))
	until (cd "$top" && sh -c "$3") > "$log.probe" 2>&1; do
		if [ -e "$log.failed" ] || [ "$(date +%s)" -gt "$deadline" ]; then
			echo "` + sidecarFailed + `$1 did not get ready:" >&2
			tail -q -n 20 "$log" "$log.probe" >&2
			exit 125
		fi
		sleep 0.1
	done
	shift 3
done
shift
exec "$@"`
)

// runBesideSidecars starts the workspace's sidecars first, if it has any and the command asks for them.
func (s *Site) runBesideSidecars(ctx context.Context, c domain.Command, adjust func(*sandbox.Command)) (domain.Output, error) {
	c.Sidecars = c.Sidecars && len(s.goal.Spec.Rig.Sidecars) > 0
	if !c.Sidecars {
		return s.runAdjusted(ctx, c, adjust)
	}
	if !s.Sandbox.HasNamespaces() {
		// Without a network of its own, one check would find another's server on the port.
		release, err := disk.Lock(ctx, filepath.Join(s.worker.Cache, "sidecars.lock"))
		if err != nil {
			return domain.Output{}, err
		}
		defer release()
	}
	argv := []string{"sh", "-c", withSidecars, "sh", s.Root}
	for _, sidecar := range s.goal.Spec.Rig.Sidecars {
		argv = append(argv, sidecar.Name, sidecar.Command, sidecar.Ready)
	}
	c.Argv = append(append(argv, "--"), c.Argv...)
	out, err := s.runAdjusted(ctx, c, adjust)
	if err == nil && out.ExitCode == 125 && strings.HasPrefix(out.Stderr, sidecarFailed) {
		said := clip.Middle(strings.TrimPrefix(strings.TrimSpace(out.Stderr), "pawl: "), 4000)
		err = contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("%s\nCorrect its command or its probe in pawl.toml", said))
	}
	return out, err
}
