package golang

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

var (
	position   = regexp.MustCompile(`^(.+?):(\d+)(?::\d+)?$`)
	positioned = regexp.MustCompile(`^(\S.*?\.\w+:\d+(?::\d+)?): (.*)$`)
	undeclared = regexp.MustCompile(`^undefined: (?:\w+\.)?(\w+)|no field or method (\w+)|^unknown field (\w+)`)
	lineNumber = regexp.MustCompile(`(\.go):\d+(:\d+)?`)
)

// The go command gives its errors no codes, so they are told apart by their words.
var classes = []struct {
	class string
	words *regexp.Regexp
}{
	{language.Syntax, regexp.MustCompile(`^(syntax error|expected |illegal |invalid (character|BOM|UTF-8|NUL)|newline in |missing (import path|',')|imports must appear)|not terminated`)},
	{language.Dependency, regexp.MustCompile(`^(no required module|missing go\.sum entry|cannot find module|ambiguous import)|module lookup disabled`)},
	{language.ImportGraph, regexp.MustCompile(`import cycle|is not in std|use of internal package|not an importable package|relative import`)},
}

func classify(message, otherwise string) string {
	for _, c := range classes {
		if c.words.MatchString(message) {
			return c.class
		}
	}
	return otherwise
}

// add places a finding, records it once, and returns it as placed.
func (p *project) add(d contracts.Diagnostic, pos string) contracts.Diagnostic {
	d = p.place(d, pos)
	p.record(d, pos)
	return d
}

// place gives a finding its file, declaration and package, and takes out of its message what differs between trees.
func (p *project) place(d contracts.Diagnostic, pos string) contracts.Diagnostic {
	if at := position.FindStringSubmatch(pos); at != nil {
		if name, inside := p.inTree(at[1]); inside {
			d.Path = name
			d.Line, _ = strconv.Atoi(at[2])
			d.Symbol = p.source(name).declarationAt(d.Line)
		} else {
			d.Detail = strings.TrimSpace("at " + pos + "\n" + d.Detail)
		}
	}
	for _, pkg := range p.all {
		if d.Path != "" && pkg.Dir == path.Dir(d.Path) {
			d.Unit = pkg.ImportPath
		}
	}
	unroot := strings.NewReplacer(p.site.Root+"/", "", p.site.Root, ".").Replace
	d.Message = lineNumber.ReplaceAllString(unroot(d.Message), "$1")
	d.Detail = strings.TrimSpace(unroot(d.Detail))
	if missing := undeclared.FindStringSubmatch(d.Message); missing != nil {
		d.Missing = cmp.Or(missing[1:]...)
	}
	return d
}

// record drops a repeated finding. A package is compiled twice, with its tests and without.
func (p *project) record(d contracts.Diagnostic, pos string) {
	_, lineAndColumn, _ := strings.Cut(pos, ":")
	key := strings.Join([]string{d.Unit, d.Path, lineAndColumn, d.Message}, "\n")
	if !p.reported[key] {
		p.reported[key] = true
		p.report.Find(d)
	}
}

// addLoadError returns the id of the package whose fault the error is.
func (p *project) addLoadError(pkg *goPackage, e loadError) string {
	// A package of this module reports its own error.
	for id, other := range p.all {
		if other != pkg && other.Error != nil && *other.Error == e && (pkg.Error == nil || *pkg.Error != e) {
			return id
		}
	}
	message, detail, _ := strings.Cut(e.Err, "\n")
	if inner := positioned.FindStringSubmatch(message); inner != nil {
		e.Pos = inner[1]
		message = inner[2]
	}
	return p.add(contracts.Diagnostic{Class: classify(message, language.Build), Unit: pkg.ImportPath, Message: message, Detail: detail}, e.Pos).Unit
}

// addCompileErrors reads what the go command printed about a package that
// failed, and returns the stage that it was stopped at.
func (p *project) addCompileErrors(unit, output string) (stage int) {
	type finding struct{ pos, message, detail string }
	var findings []finding
	var loose string
	for line := range strings.Lines(output) {
		switch found := positioned.FindStringSubmatch(strings.TrimSuffix(line, "\n")); {
		case found != nil:
			findings = append(findings, finding{pos: found[1], message: found[2]})
		case len(findings) > 0:
			if last := &findings[len(findings)-1]; len(last.detail) < sense.MaxText {
				last.detail += line
			}
		case !strings.HasPrefix(line, "#") && len(loose) < sense.MaxText:
			loose += line
		}
	}
	if len(findings) == 0 {
		message, detail, _ := strings.Cut(loose, "\n")
		p.add(contracts.Diagnostic{Class: classify(loose, language.Build), Unit: unit, Message: cmp.Or(message, "the package does not build"), Detail: detail}, "")
		return atLink
	}
	stage = atTypes
	for _, f := range findings {
		d := p.add(contracts.Diagnostic{Class: classify(f.message, language.Type), Unit: unit, Message: f.message, Detail: f.detail}, f.pos)
		if d.Class == language.Syntax {
			stage = atSyntax
		}
	}
	return stage
}
