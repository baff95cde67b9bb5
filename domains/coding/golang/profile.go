package golang

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// point is a place in a file. Both numbers count from 1, and the column counts bytes.
type point struct{ line, column int }

func (p point) isBefore(other point) bool {
	return cmp.Or(p.line-other.line, p.column-other.column) < 0
}

// profile gathers what the profiles of go test say of some files.
type profile struct {
	// files is keyed by the names that a profile has for them.
	files map[string]coveredFile
	// run has an entry for each file that a profile mentions, with the wanted lines that ran.
	run map[string]map[int]bool
	// skipped names the tests that are to be left out.
	skipped []string
}

func newProfile(files []coveredFile) *profile {
	p := &profile{files: map[string]coveredFile{}, run: map[string]map[int]bool{}}
	for _, file := range files {
		if len(file.statements) > 0 {
			p.files[file.profileName()] = file
		}
	}
	return p
}

// flag returns the flag that has the files' packages counted, whichever package's tests run them.
func (p *profile) flag() string {
	var ids []string
	for _, file := range p.files {
		ids = append(ids, file.pkg.ImportPath)
	}
	return "-coverpkg=" + strings.Join(lists.SortedSet(ids), ",")
}

// take reads a line such as "shop/cart/tax.go:7.30,9.2 1 1". That is a block's start and end, the number of
// its statements, and how often it ran. It passes over any other line.
func (p *profile) take(line []byte) {
	colon := bytes.LastIndexByte(line, ':')
	file, isWanted := p.files[string(line[:max(colon, 0)])]
	if !isWanted {
		return
	}
	var start, end point
	var statements, count int
	_, err := fmt.Sscanf(string(line[colon+1:]), "%d.%d,%d.%d %d %d", &start.line, &start.column, &end.line, &end.column, &statements, &count)
	if err != nil {
		return
	}
	if p.run[file.path] == nil {
		p.run[file.path] = map[int]bool{}
	}
	if count == 0 {
		return
	}
	for wanted, statement := range file.statements {
		if !statement.isBefore(start) && statement.isBefore(end) {
			p.run[file.path][wanted] = true
		}
	}
}

func (p *profile) has(file coveredFile) bool { return p.run[file.path] != nil }

func (p *profile) hasRun(file coveredFile, line int) bool { return p.run[file.path][line] }

// renumbersLines reports whether a file has a line directive, under which a profile gives the lines of another file.
func (s *source) renumbersLines() bool {
	return slices.ContainsFunc(s.file.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text[2:], "line ") })
	})
}

// statementsOn returns, for each of some lines that can run, the start of the statement that runs it.
// A profile's own blocks will not do, since they take in braces, signatures and comments.
func (s *source) statementsOn(lines []int) map[int]point {
	owners := s.ownersOfLines()
	text := bytes.Split(s.text, []byte("\n"))
	found := map[int]point{}
	for _, line := range lines {
		if owner, isOwned := owners[line]; isOwned && hasCode(string(text[line-1])) {
			at := s.fset.PositionFor(owner, false)
			found[line] = point{at.Line, at.Column}
		}
	}
	return found
}

// ownersOfLines maps each line of a function's body to the first statement that starts on it, or else to the innermost that holds it.
func (s *source) ownersOfLines() map[int]token.Pos {
	owners := map[int]token.Pos{}
	startsStatement := map[int]bool{}
	claim := func(line int, owner token.Pos) {
		if !startsStatement[line] {
			owners[line] = owner
		}
	}
	isListed := map[ast.Node]bool{}
	for node := range ast.Preorder(s.file) {
		nested := statementsOf(node)
		for _, statement := range nested {
			isListed[statement] = true
		}
		switch node.(type) {
		case *ast.CaseClause, *ast.CommClause:
			// A case counts as run once it is chosen.
			if len(nested) > 0 {
				claim(s.line(node.Pos()), nested[0].Pos())
			}
			continue
		}
		if !isListed[node] {
			continue
		}
		for line := s.line(node.Pos()); line <= s.line(node.End()); line++ {
			claim(line, node.Pos())
		}
		startsStatement[s.line(node.Pos())] = true
	}
	return owners
}

// statementsOf returns the statements that a node holds directly, and that a profile tells apart from it.
func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	case *ast.IfStmt:
		if next, isElseIf := node.Else.(*ast.IfStmt); isElseIf {
			return []ast.Stmt{next}
		}
	}
	return nil
}

// hasCode reports whether a line has more than brackets, an else and a comment.
func hasCode(line string) bool {
	code, _, _ := strings.Cut(line, "//")
	code = strings.Trim(code, " \t\r{}(),")
	return code != "" && code != "else"
}
