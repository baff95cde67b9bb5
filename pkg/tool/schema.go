package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// New returns a tool whose arguments are the fields of the struct A. Fields are
// described by their jsonschema tags, and are required unless they are omitempty.
// It panics if A has no JSON Schema.
func New[A any](entry Entry, run func(context.Context, Draft, A) (Result, error)) Tool {
	schema := must(jsonschema.For[A](nil))
	// Models add fields of their own, and a refusal would only cost a turn.
	schema.AdditionalProperties = nil
	return must(WithSchema(entry, must(json.Marshal(schema)), run))
}

// WithSchema is New for a tool that brings its own JSON Schema.
func WithSchema[A any](entry Entry, schemaJSON []byte, run func(context.Context, Draft, A) (Result, error)) (Tool, error) {
	schema, err := decode[*jsonschema.Schema](schemaJSON)
	if err != nil || schema == nil || schema.Type != "object" {
		return Tool{}, fmt.Errorf("the schema of %s is not that of a JSON object", entry.Name)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return Tool{}, fmt.Errorf("the schema of %s: %w", entry.Name, err)
	}
	prepare := func(raw []byte) (call Call, err error) {
		arguments, err := decodeArguments[A](resolved, raw)
		if err != nil {
			return call, fmt.Errorf("the arguments do not fit %s: %w. Its schema is %s", entry.Name, err, schemaJSON)
		}
		if declared, has := any(arguments).(interface{ Footprint() Footprint }); has {
			call.Footprint = declared.Footprint()
		}
		call.Run = func(ctx context.Context, d Draft) (Result, error) { return run(ctx, d, arguments) }
		return call, nil
	}
	return Tool{Entry: entry, Schema: must(decode[map[string]any](schemaJSON)), Prepare: prepare}, nil
}

// decodeArguments returns a call's arguments if they fit the schema. A field that is null counts as left out.
func decodeArguments[A any](schema *jsonschema.Resolved, raw []byte) (arguments A, err error) {
	fields, err := decode[map[string]any](raw)
	if err != nil {
		return arguments, err
	}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	// The model is told of both kinds of fault at once.
	errSchema := schema.Validate(fields)
	errCase := checkCase(schema.Schema(), fields)
	if err := errors.Join(errSchema, errCase); err != nil {
		return arguments, err
	}
	return decode[A](raw)
}

// checkCase refuses a field whose name differs from one of the schema's only in case.
// Go would decode "Path" as "path", while a policy that looks at "path" would not see it.
func checkCase(schema *jsonschema.Schema, fields map[string]any) error {
	for given := range fields {
		for name := range schema.Properties {
			if schema.Properties[given] == nil && strings.EqualFold(given, name) {
				return fmt.Errorf("write %s, and not %s", name, given)
			}
		}
	}
	return nil
}

// Word describes a tool that takes one piece of text, and that Pawl answers itself.
func Word(name, description, argument, meaning string) contracts.ToolSpec {
	properties := map[string]any{argument: map[string]any{"type": "string", "description": meaning}}
	return contracts.ToolSpec{
		Name:        name,
		Description: description,
		Core:        true,
		Schema:      map[string]any{"type": "object", "required": []string{argument}, "properties": properties},
	}
}

// Use describes contracts.ToolUse.
func Use() contracts.ToolSpec {
	spec := Word(contracts.ToolUse, "Call a tool that tool_search found.", "name", "the tool's name")
	properties := spec.Schema["properties"].(map[string]any)
	properties["arguments"] = map[string]any{"type": "object", "description": "its arguments", "additionalProperties": true}
	return spec
}

// Unwrap returns the call that a call of contracts.ToolUse stands for, and any other as it is.
func Unwrap(call contracts.ToolCall) contracts.ToolCall {
	if call.Tool != contracts.ToolUse {
		return call
	}
	inner := struct {
		Name      string
		Arguments json.RawMessage
	}{Arguments: []byte("{}")}
	if err := json.Unmarshal([]byte(call.Arguments), &inner); err != nil {
		return call
	}
	call.Tool = inner.Name
	call.Arguments = string(inner.Arguments)
	return call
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
