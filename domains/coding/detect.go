package coding

import (
	"fmt"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

func (ls languages) detect(files domain.Files) (d domain.Detection) {
	for _, l := range ls {
		for _, check := range l.Checks(files) {
			found := lists.Without(files.Paths, func(name string) bool { return path.Dir(name) != check.Dir || !language.Named(name, l.Manifests...) })
			if len(found) == 0 {
				found = []string{"the " + l.Name() + " files in " + check.Dir}
			}
			d = domain.Detection{Activated: true, Confidence: 0.8, Evidence: lists.SortedSet(append(d.Evidence, found...))}
		}
	}
	return d
}

func (ls languages) checks(files domain.Files, only string) ([]contracts.Check, error) {
	if only != "" {
		l, err := ls.named(only)
		if err != nil {
			return nil, contracts.Fail(contracts.ReasonInvalidGoal, err)
		}
		ls = languages{l}
	}
	var checks []contracts.Check
	var sought []string
	for _, l := range ls {
		sought = append(sought, l.Manifests[0])
		checks = append(checks, stamped(l, l.Checks(files))...)
	}
	if len(checks) == 0 {
		return nil, fmt.Errorf("the workspace has nothing to check: it holds no project with a %s. Name the project's top folder with -C, start a project with pawl run --language NAME, or declare checks with pawl init", strings.Join(sought, " or "))
	}
	markBystanders(files, checks)
	return checks, nil
}

func (ls languages) scaffold(name string) map[string]string {
	l, _ := ls.named(name) // no language has no scaffold
	return l.Scaffold
}
