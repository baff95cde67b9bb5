package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

type checkArguments struct {
	ID string `json:"id" jsonschema:"one of the checks that measure the draft"`
}

func runCheck(ctx context.Context, d tool.Draft, a checkArguments) (tool.Result, error) {
	visible := lists.Without(d.Spec.Checks, func(c contracts.Check) bool { return c.Hidden })
	check, found := lists.Find(visible, func(c contracts.Check) bool { return c.ID == a.ID })
	if !found {
		var ids []string
		for _, c := range visible {
			ids = append(ids, c.ID)
		}
		return tool.Result{}, fmt.Errorf("%q is not one of %s", a.ID, strings.Join(ids, ", "))
	}
	report, err := d.Measure(ctx, check)
	if errors.As(err, new(domain.Interruption)) {
		// A check that was stopped, as by its time limit, says something about the draft. It is no failure of the tool.
		report.Diagnostics = append(report.Diagnostics, contracts.Diagnostic{Class: check.FailureClass, Message: "the check " + err.Error()})
		return describe(check.ID, report), nil
	}
	return describe(check.ID, report), err
}

// describe writes a check's report for the model: a line of counts, and then each diagnostic and each failing test.
func describe(id string, report contracts.Report) tool.Result {
	var text strings.Builder
	var tests contracts.Counts
	for _, d := range report.Diagnostics {
		fmt.Fprintf(&text, "[%s] %s:%d: %s\n", d.Class, cmp.Or(d.Path, d.Unit), d.Line, strings.TrimSpace(d.Message+"\n"+d.Detail))
	}
	for _, t := range report.Tests {
		tests.Count(t)
		if t.Status == contracts.Failed && !t.Group {
			fmt.Fprintf(&text, "[failed] %s\n%s\n", t.ID, t.Output)
		}
	}
	summary := fmt.Sprintf("%s: %d findings; tests: %d passed, %d failed, %d blocked",
		id, len(report.Diagnostics), tests.Passed, tests.Failed, tests.Blocked)
	return tool.Result{
		Text:    summary + "\n" + report.Unavailable + text.String(),
		Summary: summary,
		Shown:   shownOfCommand,
		Failed:  text.Len() > 0,
	}
}

type dependencyArguments struct {
	Name     string `json:"name"`
	Version  string `json:"version,omitempty" jsonschema:"the latest by default"`
	Remove   bool   `json:"remove,omitempty"`
	Dir      string `json:"dir,omitempty" jsonschema:"the project's folder, if the draft has several"`
	Language string `json:"language,omitempty" jsonschema:"if that folder has several"`
}

// fits reports whether a check belongs to a project that the arguments may mean.
func (a dependencyArguments) fits(c contracts.Check) bool {
	if c.Toolchain == "" || c.Hidden {
		return false
	}
	isInDir := a.Dir == "" || c.Dir == path.Clean(a.Dir)
	isInLanguage := a.Language == "" || strings.EqualFold(c.Toolchain, a.Language)
	return isInDir && isInLanguage
}

func ofSameProject(a, b contracts.Check) bool { return a.Dir == b.Dir && a.Toolchain == b.Toolchain }

// A name or a version that matches these cannot be taken for a flag, a URL or a path.
var (
	packageName  = regexp.MustCompile(`^@?\w[\w./\[\],-]*$`)
	plainVersion = regexp.MustCompile(`^([\w^~<>=!*][\w.^~<>=!*+, -]*)?$`)
)

func changeDependency(ctx context.Context, d tool.Draft, a dependencyArguments) (tool.Result, error) {
	if !packageName.MatchString(a.Name) || !plainVersion.MatchString(a.Version) {
		return tool.Result{}, errors.New("give the name of a package in the language's registry, and a plain version")
	}
	// One check stands for each project.
	projects := slices.CompactFunc(lists.Only(d.Spec.Checks, a.fits), ofSameProject)
	if len(projects) != 1 || d.Domain.Depend == nil {
		return tool.Result{}, fmt.Errorf("%d projects fit: say which, with dir and language", len(projects))
	}
	err := d.Domain.Depend(ctx, d.Site, projects[0], domain.Dependency{Name: a.Name, Version: a.Version, Remove: a.Remove})
	return tool.Result{Text: "The manifest is changed.", Summary: "change the dependency " + a.Name}, err
}
