// Package prompt holds the words that Pawl says to a model. A goal's spec keeps
// its own copy, so a goal reads the same to its end under any later build.
package prompt

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed stock
var stock embed.FS

// System names the prompt that opens every conversation. The others are named
// for the kind of transcript entry that they render.
const System = "system"

// Stock returns the built-in templates by name.
func Stock() (map[string]string, error) {
	prompts := map[string]string{}
	entries, err := stock.ReadDir("stock")
	for _, entry := range entries {
		text, err := fs.ReadFile(stock, "stock/"+entry.Name())
		if err != nil {
			return nil, err
		}
		prompts[strings.TrimSuffix(entry.Name(), ".tmpl")] = string(text)
	}
	return prompts, err
}

// Data is what a template can use.
type Data struct {
	Spec   contracts.Spec
	Packet contracts.Packet
}

// Library is a parsed set of templates.
type Library struct{ templates *template.Template }

// Parse reads a spec's templates.
func Parse(prompts map[string]string) (Library, error) {
	root := template.New("").Funcs(template.FuncMap{
		"join":   strings.Join,
		"first":  func(n int, list []contracts.Residual) []contracts.Residual { return list[:min(n, len(list))] },
		"indent": func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") },
		"line":   func(text string) string { return clip.Line(text, 200) },
	})
	for name, text := range prompts {
		if _, err := root.New(name).Parse(text); err != nil {
			return Library{}, fmt.Errorf("prompt %s: %w", name, err)
		}
	}
	return Library{root}, nil
}

// Render returns one prompt. The data is only ever printed, never run as a template.
func (l Library) Render(name string, data Data) (string, error) {
	var text strings.Builder
	err := l.templates.ExecuteTemplate(&text, name, data)
	return strings.TrimSpace(text.String()), err
}
