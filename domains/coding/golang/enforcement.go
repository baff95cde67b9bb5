package golang

import (
	"errors"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
)

// rule is one way in which a project rejects what vet or gofmt finds.
type rule struct {
	Places places `json:"places"`
	// Only, if set, lists the analyzers that count. Those in Except never do.
	Only   []string `json:"only,omitempty"`
	Except []string `json:"except,omitempty"`
	// Simplify says that gofmt is run with -s.
	Simplify bool `json:"simplify,omitempty"`
	// Linter is golangci-lint's name for the tool, if the rule is that program's.
	// Such a rule passes over generated files and nolint comments.
	Linter     string      `json:"linter,omitempty"`
	Exclusions []exclusion `json:"exclusions,omitempty"`
}

// enforces reports whether the project would reject a finding. The analyzer is "" for one of gofmt's.
func (r rule) enforces(d contracts.Diagnostic, analyzer string, file *source) bool {
	if !r.Places.hasFile(d.Path) || slices.Contains(r.Except, analyzer) {
		return false
	}
	if len(r.Only) > 0 && !slices.Contains(r.Only, analyzer) {
		return false
	}
	if slices.ContainsFunc(r.Exclusions, func(e exclusion) bool { return e.matches(d) }) {
		return false
	}
	return r.Linter == "" || !file.excusedFrom(r.Linter, d.Line)
}

// exclusion excuses the findings that match all of its regular expressions that are set.
type exclusion struct {
	// Dir is the folder that the paths are relative to.
	Dir        string `json:"dir,omitempty"`
	Path       string `json:"path,omitempty"`
	PathExcept string `json:"path_except,omitempty"`
	Text       string `json:"text,omitempty"`
}

// matches gives a finding the benefit of the doubt if an expression is in a syntax that Go does not have.
func (e exclusion) matches(d contracts.Diagnostic) bool {
	name := language.Relative(d.Path, e.Dir)
	inPath, errPath := regexp.MatchString(e.Path, name)
	excepted, errExcept := regexp.MatchString(e.PathExcept, name)
	inText, errText := regexp.MatchString("(?i)"+e.Text, d.Message)
	if errors.Join(errPath, errExcept, errText) != nil {
		return true
	}
	return inPath && inText && (e.PathExcept == "" || !excepted)
}

// addFinding adds a finding of a linter, and marks it unless one of the check's rules enforces it.
func (p *project) addFinding(d contracts.Diagnostic, analyzer, pos string) {
	d = p.place(d, pos)
	enforced := slices.ContainsFunc(p.options.Rules, func(r rule) bool { return r.enforces(d, analyzer, p.source(d.Path)) })
	// The checks of a goal from an earlier release are not marked as linters, and all of their findings count.
	d.Unenforced = p.check.Linter && !enforced
	p.record(d, pos)
}

// vettedByGoTest lists the analyzers whose findings make go test fail.
var vettedByGoTest = strings.Fields("atomic bools buildtag directive errorsas ifaceassert nilfunc printf slog stringintconv tests")

// otherAnalyzers lists the rest of go vet's.
var otherAnalyzers = strings.Fields(`appends asmdecl assign cgocall composites copylocks defers framepointer hostport httpresponse
	loopclosure lostcancel shift sigchanyzer stdmethods stdversion structtag testinggoroutine timeformat unmarshal unreachable
	unsafeptr unusedresult waitgroup`)

// vetRules returns what go test vets as the project runs it, and what the project vets beside that.
func (m module) vetRules(runs []testInvocation) (rules []rule) {
	everywhere := places{path.Join(m.dir, "...")}
	if len(runs) == 0 {
		runs = []testInvocation{{}}
	}
	for _, run := range runs {
		switch run.vet {
		case "":
			rules = appendRule(rules, rule{Places: everywhere, Only: vettedByGoTest})
		case "all":
			rules = appendRule(rules, rule{Places: run.places})
		case "off":
		default:
			rules = appendRule(rules, rule{Places: run.places, Only: strings.Split(run.vet, ",")})
		}
	}
	for _, step := range m.enforcingSteps() {
		if vetHook.MatchString(step.Uses) {
			rules = appendRule(rules, hookRule(step))
		}
		if a, vets := goCommand(step, "vet"); vets && !a.has("vettool", "json") {
			rules = appendRule(rules, m.vetRule(step, a))
		}
	}
	return append(rules, m.golangciRules("govet")...)
}

func (m module) vetRule(step language.Step, a arguments) rule {
	r := rule{Places: m.ownPlaces(m.packagePlaces(step, a))}
	for _, name := range slices.Sorted(maps.Keys(a.flags)) {
		switch {
		case !slices.Contains(vettedByGoTest, name) && !slices.Contains(otherAnalyzers, name):
		case a.has(name):
			r.Only = append(r.Only, name)
		default:
			r.Except = append(r.Except, name)
		}
	}
	return r
}

// ownPlaces leaves out the patterns that start in another module, since the go command does not look into nested ones.
func (m module) ownPlaces(all places) (own places) {
	for _, place := range all {
		if moduleOf(m.files, place) == m.dir {
			own = append(own, place)
		}
	}
	return own
}

var (
	vetHook    = regexp.MustCompile(`^go-?vet(-(repo-)?(mod|pkg))?$`)
	formatHook = regexp.MustCompile(`^go-?(fmt|fumpt|imports)(-repo)?$|/(gofmt|gofumpt|goimports)-action$`)
)

// formatRules returns where the project insists on gofmt's layout. The stricter formatters insist on it too.
func (m module) formatRules() (rules []rule) {
	steps := m.enforcingSteps()
	for i, step := range steps {
		if formatHook.MatchString(step.Uses) {
			rules = appendRule(rules, hookRule(step))
		}
		if a, formats := goCommand(step, "fmt"); formats && noticesChanges(steps, i) {
			rules = appendRule(rules, rule{Places: m.ownPlaces(m.packagePlaces(step, a))})
		}
		words, formats := toolWords(step, "gofmt", "gofumpt", "goimports")
		a := parseArguments(words)
		if formats && ((a.has("l", "d") && !a.has("w")) || (a.has("w") && noticesChanges(steps, i))) {
			rules = appendRule(rules, rule{Places: m.filePlaces(step, a), Simplify: a.has("s")})
		}
	}
	return append(rules, m.golangciRules("gofmt", "gofumpt", "goimports")...)
}

// noticesChanges reports whether a job fails if one of its steps rewrites a file. Formatting alone rejects nothing.
func noticesChanges(steps []language.Step, at int) bool {
	step := steps[at]
	if strings.HasPrefix(step.File, ".pre-commit-config") {
		return true
	}
	// In test -z "$(go fmt ./...)", the test is listed just before the command that it holds.
	if at > 0 && slices.Contains(steps[at-1].Words, "-z") != slices.Contains(steps[at-1].Words, "-n") {
		if strings.Contains(strings.Join(steps[at-1].Source, " "), strings.Join(step.Source, " ")) {
			return true
		}
	}
	return slices.ContainsFunc(steps[at:], func(later language.Step) bool {
		compares := later.Runs("git", "diff") || later.Runs("git", "diff-index") || later.Runs("git", "status")
		return compares && later.File == step.File && later.Job == step.Job
	})
}

// filePlaces returns the places that a formatter is given. It goes through a folder with all that lies under it.
func (m module) filePlaces(step language.Step, a arguments) (found places) {
	for _, operand := range a.operands {
		name := path.Join(step.Dir, operand)
		switch {
		case operand == "" || strings.ContainsAny(operand, "{};+"):
		case path.Base(name) == "*.go":
			found = append(found, path.Dir(name))
		case m.files.Has(name):
			found = append(found, name)
		default:
			found = append(found, path.Join(strings.TrimSuffix(name, "*"), "..."))
		}
	}
	if len(found) == 0 {
		// The files come from another command, such as find.
		return places{path.Join(step.Dir, "...")}
	}
	return found
}

// hookRule returns the rule of a pre-commit hook or an action.
func hookRule(step language.Step) rule {
	r := rule{Places: places{"..."}, Simplify: slices.Contains(strings.Fields(step.With["args"]), "-s")}
	if pattern := step.With["exclude"]; pattern != "" {
		r.Exclusions = append(r.Exclusions, exclusion{Path: pattern})
	}
	if pattern := step.With["files"]; pattern != "" {
		r.Exclusions = append(r.Exclusions, exclusion{PathExcept: pattern})
	}
	return r
}

func (m module) enforcingSteps() (steps []language.Step) {
	for _, step := range m.steps {
		if step.Enforces() {
			steps = append(steps, step)
		}
	}
	return steps
}

// appendRule adds a rule that applies somewhere, once. A matrix repeats each step many times.
func appendRule(rules []rule, r rule) []rule {
	if len(r.Places) == 0 || slices.ContainsFunc(rules, func(other rule) bool { return reflect.DeepEqual(other, r) }) {
		return rules
	}
	return append(rules, r)
}
