package alias

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

// span is some tokens of a file. Its end is past the last.
type span struct{ start, end int }

// read returns the aliases of a file of settings, but for those whose targets it cannot work out.
func read(file *syntax.File) (aliases []Alias) {
	for i := 0; i+2 < len(file.Tokens); i++ {
		property := file.Tokens[i].Value()
		isList := file.Tokens[i+1].Text == ":" && file.Tokens[i+2].Opens()
		if !isList || (property != "alias" && property != "moduleNameMapper") {
			continue
		}
		for _, entry := range entriesOf(file, i+2) {
			key, target := partsOf(file, entry)
			a, isRead := readAlias(file, key, target)
			a.IsPattern = a.IsPattern || property == "moduleNameMapper"
			if isRead {
				aliases = append(aliases, a)
			}
		}
	}
	return aliases
}

// entriesOf returns what stands between the commas of a bracket.
func entriesOf(file *syntax.File, bracket int) (entries []span) {
	start := bracket + 1
	closing := file.Partner(bracket)
	for at := start; at < closing; at = max(at, file.Partner(at)) + 1 {
		if file.Tokens[at].Text == "," {
			entries = append(entries, span{start, at})
			start = at + 1
		}
	}
	if start < closing {
		entries = append(entries, span{start, closing})
	}
	return entries
}

// partsOf takes apart an entry such as `"@": "/src"` or `{ find: "@", replacement: "/src" }`. Both are empty for any other.
func partsOf(file *syntax.File, entry span) (key, target span) {
	if entry.end-entry.start < 3 {
		return key, target
	}
	if file.Tokens[entry.start+1].Text == ":" {
		return span{entry.start, entry.start + 1}, span{entry.start + 2, entry.end}
	}
	if file.Tokens[entry.start].Text != "{" {
		return key, target
	}
	for _, property := range entriesOf(file, entry.start) {
		switch file.Tokens[property.start].Value() {
		case "find":
			key = span{property.start + 2, property.end}
		case "replacement":
			target = span{property.start + 2, property.end}
		}
	}
	return key, target
}

func readAlias(file *syntax.File, key, target span) (a Alias, isRead bool) {
	if key.end-key.start != 1 || target.end <= target.start {
		return a, false
	}
	written := file.Tokens[key.start]
	a.Key = written.Value()
	a.IsPattern = strings.HasPrefix(written.Text, "/")
	if !a.IsPattern {
		a.Key = strings.ReplaceAll(a.Key, `\\`, `\`)
	}
	parts, isRead := pathParts(file, target, maxConstants)
	a.IsRelative = slices.ContainsFunc(file.Tokens[target.start:target.end], func(t syntax.Token) bool {
		return t.Kind == syntax.Word || strings.Contains(t.Text, "${")
	})
	if !a.IsRelative {
		a.Target = strings.Join(parts, "")
		return a, isRead && len(parts) == 1
	}
	a.Target = path.Join(append([]string{"."}, parts...)...)
	if len(parts) > 0 && strings.HasSuffix(parts[len(parts)-1], "/") {
		a.Target += "/"
	}
	return a, isRead
}

// pathWords are the names with which settings say "in this folder".
var pathWords = []string{
	"path", "resolve", "join", "dirname", "__dirname", "__filename", "process", "cwd",
	"new", "URL", "fileURLToPath", "import", "meta", "url", "pathname",
}

// maxConstants bounds how many constants are followed, one through another.
const maxConstants = 4

// pathParts returns the strings that an expression joins into a path. It reports false if the expression does anything else.
func pathParts(file *syntax.File, expression span, depth int) (parts []string, isRead bool) {
	for _, t := range file.Tokens[expression.start:expression.end] {
		switch {
		case t.Kind == syntax.String:
			part := strings.TrimPrefix(t.Value(), "${__dirname}")
			if strings.Contains(part, "${") {
				return nil, false
			}
			parts = append(parts, part)
		case t.Kind == syntax.Word && !slices.Contains(pathWords, t.Text):
			value, isDeclared := constant(file, t.Text)
			if !isDeclared || depth == 0 {
				return nil, false
			}
			inner, isRead := pathParts(file, value, depth-1)
			if !isRead {
				return nil, false
			}
			parts = append(parts, inner...)
		}
	}
	return parts, true
}

// constant returns the value of a constant at the top of a file.
func constant(file *syntax.File, name string) (value span, isDeclared bool) {
	for _, s := range file.Statements {
		if strings.HasPrefix(syntax.Joined(file.Of(s)), "const "+name+" = ") {
			return span{s.Start + 3, s.End}, true
		}
	}
	return value, false
}
