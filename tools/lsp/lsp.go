// Package lsp is the tool that asks a language server about the draft.
//
// Each question starts a server in the sandbox, opens one file, asks, and stops the server.
// The model names a symbol and not a position, since it cannot count columns.
package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/pawl-dev/pawl/pkg/tool"
)

// Tools returns the family.
func Tools() []tool.Tool {
	entry := tool.Entry{
		Name:   "lsp_query",
		Effect: tool.Reads,
		Risk:   tool.Low,
		Description: "Navigate code with its language server: a symbol's definition, its references, " +
			"its type and documentation (hover), or a file's diagnostics.",
	}
	return []tool.Tool{tool.New(entry, query)}
}

type arguments struct {
	Operation string `json:"operation" jsonschema:"definition, references, hover or diagnostics"`
	Path      string `json:"path"`
	Symbol    string `json:"symbol,omitempty" jsonschema:"the name to ask about; diagnostics needs none"`
	Line      int    `json:"line,omitempty" jsonschema:"the line that has it, from 1; by default the first that does"`
}

func (a arguments) Footprint() tool.Footprint { return tool.Footprint{Paths: []string{a.Path}} }

func query(ctx context.Context, d tool.Draft, a arguments) (result tool.Result, err error) {
	name := path.Clean(a.Path)
	if d.Domain.Server == nil {
		return result, errors.New("this kind of work has no language server")
	}
	server, err := d.Domain.Server(ctx, name)
	if err != nil {
		return result, err
	}
	content, err := d.Files.ReadFile(name)
	if err != nil {
		return result, err
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	ask, known := operations[a.Operation]
	if !known {
		return result, fmt.Errorf("%q is not one of definition, references, hover, diagnostics", a.Operation)
	}
	var at position
	if a.Operation != "diagnostics" {
		at, err = findSymbol(text, a.Symbol, a.Line)
		if err != nil {
			return result, err
		}
	}
	err = withSession(ctx, d, server, name, text, func(ctx context.Context, s *session) (err error) {
		result.Text, err = ask(s, ctx, at)
		return err
	})
	result.Text = cmp.Or(result.Text, "[none]")
	result.Summary = strings.TrimSpace(a.Operation + " " + name + " " + a.Symbol)
	return result, err
}

// findSymbol returns where a symbol first occurs as a whole word: on the given line, or on any if that is zero.
func findSymbol(text, symbol string, line int) (position, error) {
	word := regexp.MustCompile(`(?:^|[^\pL\pN_])(` + regexp.QuoteMeta(strings.ToValidUTF8(symbol, "")) + `)(?:$|[^\pL\pN_])`)
	for i, candidate := range strings.Split(text, "\n") {
		isWanted := line == 0 || line == i+1
		at := word.FindStringSubmatchIndex(candidate)
		if !isWanted || at == nil || symbol == "" {
			continue
		}
		// Of cart.Total, it is Total that is meant.
		start := at[2] + strings.LastIndexAny(candidate[at[2]:at[3]], ".:") + 1
		// The protocol counts a line's characters in UTF-16.
		return position{Line: i, Character: len(utf16.Encode([]rune(candidate[:start])))}, nil
	}
	return position{}, fmt.Errorf("the symbol %q is not there", symbol)
}
