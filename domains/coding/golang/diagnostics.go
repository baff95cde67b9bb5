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

// classes tells the go command's errors apart by their words, since it gives them no codes.
var classes = []struct {
	class string
	words *regexp.Regexp
}{
	{
		class: language.Syntax,
		words: regexp.MustCompile(`^(syntax error|expected |illegal |invalid (character|BOM|UTF-8|NUL)|newline in ` +
			`|missing (import path|',')|imports must appear)|not terminated`),
	},
	{
		class: language.Dependency,
		words: regexp.MustCompile(`^(no required module|missing go\.sum entry|cannot find module|ambiguous import)|module lookup disabled`),
	},
	{
		class: language.ImportGraph,
		words: regexp.MustCompile(`import cycle|is not in std|use of internal package|not an importable package|relative import`),
	},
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

// record adds a finding unless it is there already, as it can be because a package is compiled both with its tests and without.
func (p *project) record(d contracts.Diagnostic, pos string) {
	_, lineAndColumn, _ := strings.Cut(pos, ":")
	key := strings.Join([]string{d.Unit, d.Path, lineAndColumn, d.Message}, "\n")
	if !p.reported[key] {
		p.reported[key] = true
		p.report.Find(d)
	}
}

// addLoadError reports an error that go list gives for a package, and returns the id of the package whose fault it is.
func (p *project) addLoadError(pkg *goPackage, e loadError) string {
	if !pkg.failsWith(e) {
		// Another package of this module reports its own error.
		for id, other := range p.all {
			if other.failsWith(e) {
				return id
			}
		}
	}
	message, detail, _ := strings.Cut(e.Err, "\n")
	if inner := positioned.FindStringSubmatch(message); inner != nil {
		e.Pos = inner[1]
		message = inner[2]
	}
	d := contracts.Diagnostic{Class: classify(message, language.Build), Unit: pkg.ImportPath, Message: message, Detail: detail}
	placed := p.add(d, e.Pos)
	return placed.Unit
}

// addCompileErrors reads what the go command printed about a package that failed, and returns the stage that it was stopped at.
func (p *project) addCompileErrors(unit, output string) (stage int) {
	compileErrors, preamble := splitCompileErrors(output)
	if len(compileErrors) == 0 {
		message, detail, _ := strings.Cut(preamble, "\n")
		message = cmp.Or(message, "the package does not build")
		p.add(contracts.Diagnostic{Class: classify(preamble, language.Build), Unit: unit, Message: message, Detail: detail}, "")
		return atLink
	}
	stage = atTypes
	for _, e := range compileErrors {
		class := classify(e.message, language.Type)
		p.add(contracts.Diagnostic{Class: class, Unit: unit, Message: e.message, Detail: e.detail}, e.pos)
		if class == language.Syntax {
			stage = atSyntax
		}
	}
	return stage
}

// compileError is a line that starts with a position. Its detail is the lines that follow it.
type compileError struct{ pos, message, detail string }

// splitCompileErrors returns the errors in the compiler's output, and the text before the first of them.
func splitCompileErrors(output string) (compileErrors []compileError, preamble string) {
	for line := range strings.Lines(output) {
		found := positioned.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		switch {
		case found != nil:
			compileErrors = append(compileErrors, compileError{pos: found[1], message: found[2]})
		case len(compileErrors) > 0:
			last := &compileErrors[len(compileErrors)-1]
			if len(last.detail) < sense.MaxText {
				last.detail += line
			}
		case !strings.HasPrefix(line, "#") && len(preamble) < sense.MaxText:
			preamble += line
		}
	}
	return compileErrors, preamble
}
