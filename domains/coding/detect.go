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

// detect claims a workspace in which any language finds something to check. The projects' manifests are its grounds.
func (ls languages) detect(files domain.Files) domain.Detection {
	var grounds []string
	for _, l := range ls {
		for _, check := range l.Checks(files) {
			manifests := lists.Only(files.Paths, func(name string) bool {
				return path.Dir(name) == check.Dir && language.Named(name, l.Manifests...)
			})
			grounds = append(grounds, manifests...)
			if len(manifests) == 0 {
				grounds = append(grounds, "the "+l.Name()+" files in "+check.Dir)
			}
		}
	}
	if len(grounds) == 0 {
		return domain.Detection{}
	}
	return domain.Detection{Activated: true, Confidence: 0.8, Evidence: lists.SortedSet(grounds)}
}

// checks returns the checks of every project in a tree, or only those of one language if it is named.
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
		const remedy = "Name the project's top folder with -C, start a project with pawl run --language NAME, or declare checks with pawl init"
		return nil, fmt.Errorf("the workspace has nothing to check: it holds no project with a %s. %s", strings.Join(sought, " or "), remedy)
	}
	markBystanders(files, checks)
	return checks, nil
}

// scaffold returns the files of a new project, or nil for a language that is unknown or has none.
func (ls languages) scaffold(name string) map[string]string {
	l, _ := ls.named(name)
	return l.Scaffold
}
