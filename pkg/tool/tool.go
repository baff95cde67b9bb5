// Package tool is the contract of the tools that a model may call on its draft.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Tool is one tool. Make it with New.
type Tool struct {
	contracts.ToolSpec
	// Call runs the tool. Its error is shown to the model, and the draft stays as it was.
	Call func(ctx context.Context, site domain.Site, arguments []byte) (Result, error)
}

// Result is what a call did.
type Result struct {
	// Text is for the model, and Summary is one line for people.
	Text, Summary string
	// Failed marks a call that ran and went badly. Its changes are kept.
	Failed bool
	// Wrote lists files that belong in the draft even if git would ignore them.
	Wrote []string
}

// New returns a tool whose arguments are the fields of the struct A. Fields are
// described by their jsonschema tags, and are required unless they are omitempty.
// It panics if A has no JSON Schema.
func New[A any](name, description string, call func(context.Context, domain.Site, A) (Result, error)) Tool {
	schema := must(jsonschema.For[A](nil))
	// Models add fields of their own, and a refusal would only cost a turn.
	schema.AdditionalProperties = nil
	resolved := must(schema.Resolve(nil))
	return Tool{
		ToolSpec: contracts.ToolSpec{Name: name, Description: description, Schema: must(decode[map[string]any](must(json.Marshal(schema))))},
		Call: func(ctx context.Context, site domain.Site, raw []byte) (Result, error) {
			fields, err := decode[map[string]any](raw)
			maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
			if err == nil {
				err = resolved.Validate(fields)
			}
			var arguments A
			if err == nil {
				arguments, err = decode[A](raw)
			}
			if err != nil {
				return Result{}, fmt.Errorf("the arguments do not fit %s: %w", name, err)
			}
			return call(ctx, site, arguments)
		},
	}
}

func decode[T any](data []byte) (T, error) {
	var value T
	err := json.Unmarshal(data, &value)
	return value, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
