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

// Passed returns NAME=value for those of the named variables that are set in this process, to pass them on to a command.
func Passed(names ...string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Key returns a short digest of some facts, for the name of a folder that is good only while they hold.
func Key(facts ...string) string {
	return contracts.DigestOf([]byte(strings.Join(facts, "\x00"))).Hex()[:20]
}

var networkFailed = regexp.MustCompile(`(?i)connection (refused|reset|broken)|timed out|ENOTFOUND|EAI_AGAIN|ECONN` +
	`|could ?n.t (resolve|connect)|name resolution|certificate|ProxyError|\b(E?40[13]|429|50[0-4])\b`)

// Fetched takes the results of a command that downloads dependencies, and says whose fault a failure is. If the network failed, it returns
// an ordinary error that ends with the remedy. Otherwise the tree asks for something that is not there, and it returns domain.Unresolved.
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
