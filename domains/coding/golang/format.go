package golang

import (
	"bytes"
	"context"
	"go/ast"
	"go/format"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

const filesPerCommand = 500

const (
	notFormatted  = "the file is not formatted as gofmt would"
	notSimplified = "the file is not formatted as gofmt -s would"
)

// format is the sensor that lists the files which gofmt would change.
func (p *project) format(ctx context.Context) error {
	var files []string
	for _, pkg := range p.selected {
		files = append(files, p.filesToFormat(pkg)...)
	}
	message := notFormatted
	if slices.Contains(p.check.Command, "-s") {
		message = notSimplified
	}
	listed := map[string]bool{}
	stdout := sense.Lines{Take: func(line []byte) {
		if name, _ := p.inTree(sense.Text(string(line))); slices.Contains(files, name) {
			listed[name] = true
		}
	}}
	var all domain.Output
	for batch := range slices.Chunk(files, filesPerCommand) {
		out, err := p.run(ctx, &stdout, slices.Concat(p.check.Command, p.absolute(batch))...)
		if err != nil {
			return err
		}
		all.ExitCode = max(all.ExitCode, out.ExitCode)
		all.Stderr += out.Stderr
	}
	for _, name := range files {
		if listed[name] && p.source(name).needsFormatting() {
			p.addFinding(contracts.Diagnostic{Class: language.Format, Path: name, Message: message}, "", "")
		}
	}
	for _, pkg := range p.selected {
		hasSyntaxError := func(name string) bool { return strings.Contains(all.Stderr, name+":") }
		stage := 0
		if slices.ContainsFunc(p.absolute(pkg.codeAndTests()), hasSyntaxError) {
			stage = atSyntax
		}
		p.addUnit(pkg, p.filesToFormat(pkg), stage)
	}
	p.report.Explain(all, language.ToolFailure)
	return nil
}

// filesToFormat returns a package's files. A project that enforces gofmt does so behind build constraints too.
func (p *project) filesToFormat(pkg *goPackage) []string {
	files := pkg.codeAndTests()
	if len(p.options.Rules) == 0 {
		return files
	}
	for _, name := range pkg.paths(pkg.IgnoredGoFiles) {
		// A template that is kept out of every build need not be valid Go.
		if !p.source(name).broken {
			files = append(files, name)
		}
	}
	return files
}

func (p *project) absolute(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, path.Join(p.site.Root, name))
	}
	return paths
}

// needsFormatting excuses, of the files that gofmt lists, those that a program
// wrote and those whose only fault is how an editor saved them.
func (s *source) needsFormatting() bool {
	if ast.IsGenerated(s.file) {
		return false
	}
	if styleOf(s.text) == (style{}) {
		return true
	}
	plain := style{}.apply(s.text)
	formatted, err := format.Source(plain)
	return err != nil || !bytes.Equal(formatted, plain)
}

// style is how an editor saved a file. gofmt would undo it, and so change every line.
type style struct{ bom, crlf bool }

const bom = "\ufeff"

func styleOf(text []byte) style {
	return style{bom: bytes.HasPrefix(text, []byte(bom)), crlf: bytes.Contains(text, []byte("\r\n"))}
}

func (s style) apply(text []byte) []byte {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte(bom)), []byte("\r\n"), []byte("\n"))
	if s.crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if s.bom {
		text = append([]byte(bom), text...)
	}
	return text
}
