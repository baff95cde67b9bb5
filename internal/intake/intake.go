// Package intake holds what both a client and the detector must know of a goal before it
// starts. A client asks first, so that it can refuse early and capture no folder in vain.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MaxGoal is the longest goal, in characters.
const MaxGoal = 20_000

// CheckGoal refuses a goal's text if it is empty or too long.
func CheckGoal(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New(`goal: it is empty. Say what should be done, as in "make the tests pass"`)
	}
	if n := utf8.RuneCountInString(text); n > MaxGoal {
		return fmt.Errorf("goal: it has %d characters, and the limit is %d. Put the details in a file of the workspace", n, MaxGoal)
	}
	return nil
}

// GoalOf returns a submission's goal. One that names commits to judge need not say more.
func GoalOf(s contracts.Submission) string {
	if s.Goal != "" || !s.NamesCommits() {
		return s.Goal
	}
	return fmt.Sprintf("judge %s against %s", cmp.Or(s.Head, "HEAD"), cmp.Or(s.Base, "HEAD"))
}

// NeedsWorkspace reports whether a goal may have a use for one. It has none
// only if it names a domain that measures no files, and has no acceptance commands.
func NeedsWorkspace(c catalog.Catalog, operator contracts.Options, submission contracts.Submission) bool {
	d, err := c.Domain(cmp.Or(submission.Domain, operator.Domain))
	return err != nil || d.Measures() || len(submission.Accept) > 0
}
