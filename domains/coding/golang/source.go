package golang

import (
	"cmp"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// source is a Go file, parsed as far as it can be.
type source struct {
	text   []byte
	fset   *token.FileSet
	file   *ast.File
	broken bool
}

func parse(text []byte) *source {
	s := &source{text: text, fset: token.NewFileSet()}
	var err error
	s.file, err = parser.ParseFile(s.fset, "", append([]byte{}, text...), parser.ParseComments|parser.SkipObjectResolution)
	s.broken = err != nil
	return s
}

// source returns a file of the tree, which it reads and parses only once.
func (p *project) source(name string) *source {
	if p.sources[name] == nil {
		var text []byte
		// A test may have left a pipe there, and a file that cannot be read declares nothing.
		if info, err := p.site.Files.Stat(name); err == nil && info.Mode().IsRegular() {
			text, _ = p.site.Files.ReadFile(name)
		}
		p.sources[name] = parse(text)
	}
	return p.sources[name]
}

func (s *source) line(pos token.Pos) int { return s.fset.PositionFor(pos, false).Line }

// declaration is something that a file declares at its top level. A method's name starts with its type, as in "Cart.Total".
type declaration struct {
	name string
	line int
	node ast.Node
}

func (s *source) declarations() (found []declaration) {
	add := func(name string, node ast.Node) { found = append(found, declaration{name, s.line(node.Pos()), node}) }
	for _, decl := range s.file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			name := decl.Name.Name
			if decl.Recv != nil && len(decl.Recv.List) > 0 {
				name = strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*") + "." + name
			}
			add(name, decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(spec.Name.Name, spec)
				case *ast.ValueSpec:
					add(spec.Names[0].Name, spec)
				}
			}
		}
	}
	return found
}

// declarationAt names the last declaration that starts by the given line.
func (s *source) declarationAt(line int) (name string) {
	for _, d := range s.declarations() {
		if d.line <= line {
			name = d.name
		}
	}
	return name
}

var (
	testName = regexp.MustCompile(`^(Test|Fuzz)(\P{Ll}.*)?$`)
	testLine = regexp.MustCompile(`^func ((?:Test|Fuzz)\w*)\(`)
)

// tests lists the file's tests, so that those which never report can be missed.
func (s *source) tests() (tests []contracts.Test) {
	add := func(name string, line int, body contracts.Sketch) {
		if name != "TestMain" && (testName.MatchString(name) || strings.HasPrefix(name, "Example")) {
			tests = append(tests, contracts.Test{Symbol: name, Line: line, Body: body})
		}
	}
	if s.broken {
		// The parser loses all that follows an unclosed brace.
		for i, line := range strings.Split(string(s.text), "\n") {
			if found := testLine.FindStringSubmatch(line); found != nil {
				add(found[1], i+1, "")
			}
		}
		return tests
	}
	examples := doc.Examples(s.file)
	for _, d := range s.declarations() {
		fn, isFunc := d.node.(*ast.FuncDecl)
		if !isFunc || fn.Recv != nil || fn.Body == nil {
			continue
		}
		// An example runs only if it says what it prints.
		example, isExample := lists.Find(examples, func(e *doc.Example) bool { return "Example"+e.Name == d.name })
		isRunExample := isExample && (example.Output != "" || example.EmptyOutput)
		if testName.MatchString(d.name) || isRunExample {
			add(d.name, d.line, contracts.SketchOf(language.Words(s.tokensOf(fn.Body))))
		}
	}
	return tests
}

// tokensOf returns a node's tokens, without layout or comments.
func (s *source) tokensOf(node ast.Node) string {
	file := s.fset.File(node.Pos())
	return tokens(s.text[file.Offset(node.Pos()):file.Offset(node.End())], false)
}

// meaningful matches the comments that decide whether a file is built, what it embeds, and what an example must print.
var meaningful = regexp.MustCompile(`(?i)^(//go:|// ?\+build|/[/*]\s*(unordered )?output:)`)

// tokens returns the tokens of some code, one to a line. It leaves out separators, and the comments that mean nothing to the tools.
func tokens(text []byte, dropBrackets bool) string {
	var scan scanner.Scanner
	scan.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, scanner.ScanComments)
	var out strings.Builder
	// The comments right after a meaningful one count too, since an example's output may take several lines.
	inMeaningfulComment := false
	for {
		_, tok, literal := scan.Scan()
		if tok == token.EOF {
			return out.String()
		}
		isComment := tok == token.COMMENT
		inMeaningfulComment = isComment && (inMeaningfulComment || meaningful.MatchString(literal))
		isSeparator := tok == token.SEMICOLON || tok == token.COMMA
		isBracket := strings.ContainsAny(tok.String(), "(){}[]")
		if isSeparator || (isComment && !inMeaningfulComment) || (isBracket && dropBrackets) {
			continue
		}
		out.WriteString(cmp.Or(strings.TrimSpace(literal), tok.String()) + "\n")
	}
}
