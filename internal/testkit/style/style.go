// Package style holds the code to one step on each line, which no linter at hand does. It only parses, so it takes a moment.
// make lint runs it on every Go file of the project.
package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
)

// Fault is a place that breaks the style, and what to do about it.
type Fault struct {
	Position token.Position
	Advice   string
}

// Check returns the faults of one file's source.
func Check(name string, source []byte) ([]Fault, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var faults []Fault
	for node := range ast.Preorder(file) {
		if advice := adviceOn(node); advice != "" {
			faults = append(faults, Fault{Position: files.Position(node.Pos()), Advice: advice})
		}
	}
	return faults, nil
}

func adviceOn(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		return adviceOnHead(node.Init)
	case *ast.SwitchStmt:
		return adviceOnHead(node.Init)
	case *ast.AssignStmt:
		if len(node.Rhs) > 1 && !isSwap(node) {
			return "give each assignment a line of its own"
		}
	case *ast.IndexExpr:
		if isMapOfBool(node.X) {
			return "choose with an if, and not with a map of true and false"
		}
	}
	return ""
}

// adviceOnHead lets the head of an if or a switch declare a variable, and do nothing else.
func adviceOnHead(statement ast.Stmt) string {
	assignment, isAssignment := statement.(*ast.AssignStmt)
	if statement == nil || (isAssignment && assignment.Tok == token.DEFINE) {
		return ""
	}
	return "move this change of state out of the head, to a line of its own"
}

// isSwap reports whether an assignment is a, b = b, a.
func isSwap(assignment *ast.AssignStmt) bool {
	left := texts(assignment.Lhs)
	slices.Reverse(left)
	return len(left) == 2 && slices.Equal(left, texts(assignment.Rhs))
}

func texts(expressions []ast.Expr) (written []string) {
	for _, expression := range expressions {
		written = append(written, types.ExprString(expression))
	}
	return written
}

func isMapOfBool(expression ast.Expr) bool {
	literal, isLiteral := expression.(*ast.CompositeLit)
	if !isLiteral {
		return false
	}
	kind, isMap := literal.Type.(*ast.MapType)
	return isMap && types.ExprString(kind.Key) == "bool"
}
