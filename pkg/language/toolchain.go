package language

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// Passed returns those of the named variables that this process has.
func Passed(names ...string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Key returns a folder's name for some facts.
func Key(facts ...string) string {
	return contracts.DigestOf([]byte(strings.Join(facts, "\x00"))).Hex()[:20]
}

var networkFailed = regexp.MustCompile(`(?i)connection (refused|reset|broken)|timed out|ENOTFOUND|EAI_AGAIN|ECONN|could ?n.t (resolve|connect)|name resolution|certificate|ProxyError|\b(E?40[13]|429|50[0-4])\b`)

// Fetched returns the error of a command that downloads dependencies: none, the
// network's, or domain.Unresolved if it asks for what is not there.
func Fetched(out domain.Output, err error, remedy string) error {
	said := sense.Text(out.Stdout + out.Stderr)
	switch {
	case err != nil || out.ExitCode == 0:
		return err
	case networkFailed.MatchString(said):
		return fmt.Errorf("cannot download the dependencies: %s\nCheck the network and any credentials under [grant.setup], or %s", said, remedy)
	default:
		return domain.Unresolved(said)
	}
}
