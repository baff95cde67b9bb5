package golang

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// vetFinding is a diagnostic of go vet -json.
type vetFinding struct {
	Posn, Message  string
	SuggestedFixes []struct{ Edits []vetEdit } `json:"suggested_fixes"`

	analyzer string
}

type vetEdit struct {
	Filename, New string
	Start, End    int
}

var (
	// Go 1.26 prints the findings on standard output, and earlier releases on standard error.
	vetDocument = regexp.MustCompile(`(?ms)^\{\}$|^\{\n.*?^\}$`)
	// A package's name, and the first line of why it could not be analysed.
	vetFailure = regexp.MustCompile(`(?m)^# (\S+).*\n(?:# \[.*\n)?([^{#\n].*)`)
)

// runVet runs go vet on the selected packages that load, and returns its findings.
func (p *project) runVet(ctx context.Context, command []string) (findings []vetFinding, out domain.Output, err error) {
	ids := loadable(p.selected)
	if len(ids) == 0 {
		return nil, out, nil
	}
	var stdout sense.Document
	out, err = p.run(ctx, &stdout, slices.Concat(command, p.flags, ids)...)
	if err != nil {
		return nil, out, err
	}
	printed, err := stdout.Bytes()
	if err != nil {
		return nil, out, err
	}
	if rest := strings.TrimSpace(vetDocument.ReplaceAllString(string(printed), "")); rest != "" {
		p.report.Unreadable(language.ToolFailure, "the output of go vet cannot be read", rest)
	}
	for _, document := range vetDocument.FindAllString(string(printed)+"\n"+out.Stderr, -1) {
		var byPackage map[string]map[string]json.RawMessage
		if err := json.Unmarshal([]byte(document), &byPackage); err != nil {
			p.report.Unreadable(language.ToolFailure, "the output of go vet cannot be read", err.Error())
		}
		for _, byAnalyzer := range byPackage {
			findings = append(findings, decodeVetFindings(byAnalyzer)...)
		}
	}
	return findings, out, nil
}

// decodeVetFindings reads what each analyzer says of one package, which is either a list of findings or an error of its own.
func decodeVetFindings(byAnalyzer map[string]json.RawMessage) (findings []vetFinding) {
	for _, analyzer := range slices.Sorted(maps.Keys(byAnalyzer)) {
		var found []vetFinding
		if err := json.Unmarshal(byAnalyzer[analyzer], &found); err != nil {
			found = []vetFinding{{Message: "the analyzer failed: " + string(byAnalyzer[analyzer])}}
		}
		for _, f := range found {
			f.analyzer = analyzer
			findings = append(findings, f)
		}
	}
	return findings
}

// vet is the sensor that runs go vet. It leaves compile errors to the other checks, whose compiler words them differently.
func (p *project) vet(ctx context.Context) error {
	findings, out, err := p.runVet(ctx, p.check.Command)
	if err != nil {
		return err
	}
	for _, f := range findings {
		p.addFinding(contracts.Diagnostic{Class: language.Lint, Message: f.analyzer + ": " + f.Message}, f.analyzer, f.Posn)
	}
	unanalysed := map[string]bool{}
	uncompiled := map[string]bool{}
	for _, failure := range vetFailure.FindAllStringSubmatch(out.Stderr, -1) {
		id := packageOf(failure[1])
		unanalysed[id] = true
		uncompiled[id] = uncompiled[id] || !strings.HasPrefix(failure[2], "vet: ")
	}
	for _, pkg := range p.selected {
		isBroken := !pkg.loads() || unanalysed[pkg.ImportPath] || p.testsDoNotLoad(pkg, out.Stderr)
		importsBroken := slices.ContainsFunc(p.needs(pkg), func(id string) bool { return uncompiled[id] || p.doesNotLoad(id) })
		stage := 0
		if isBroken || importsBroken {
			stage = atLoad
		}
		p.addUnit(pkg, pkg.codeAndTests(), stage)
	}
	p.report.Explain(out, language.ToolFailure)
	return nil
}

func (p *project) doesNotLoad(id string) bool {
	return p.all[id] != nil && !p.all[id].loads()
}

// testsDoNotLoad reports whether go vet names one of the package's tests in an
// error that comes under no package's name.
func (p *project) testsDoNotLoad(pkg *goPackage, stderr string) bool {
	for line := range strings.Lines(stderr) {
		if found := positioned.FindStringSubmatch(strings.TrimSpace(strings.TrimPrefix(line, "go: "))); found != nil {
			name, _ := p.inTree(position.FindStringSubmatch(found[1])[1])
			if slices.Contains(pkg.paths(pkg.TestGoFiles, pkg.XTestGoFiles), name) {
				return true
			}
		}
		if strings.TrimSpace(line) == "package "+pkg.ImportPath || strings.HasPrefix(line, "package "+pkg.ImportPath+" (test)") {
			return true
		}
	}
	return false
}
