package domain

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Schema is the text of a JSON Schema, of draft 2020-12 or draft 7. The empty one takes any value.
type Schema string

// SchemaFor derives a schema from a Go type: fields are required unless they are omitempty, and
// no others are allowed. Refinements add what a type cannot say. It panics if T has no schema.
func SchemaFor[T any](refinements ...func(*jsonschema.Schema)) Schema {
	schema, err := contracts.SchemaOf(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	for _, refine := range refinements {
		refine(schema)
	}
	return Schema(contracts.JSONOf(schema))
}

// validatorPath matches the start of the validator's errors, which names every schema on the way to the fault.
// Its group is the last of them, which says where the fault is.
var validatorPath = regexp.MustCompile(`^(?:validating [^:]*: )*validating (?:root|([^:]*)): `)

// Checker compiles the schema, and returns a function that says why a value does not fit it.
func (s Schema) Checker() (func(contracts.JSON) error, error) {
	if s == "" {
		return func(contracts.JSON) error { return nil }, nil
	}
	schema := new(jsonschema.Schema)
	if err := json.Unmarshal([]byte(s), schema); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	check := func(document contracts.JSON) error {
		var value any
		if err := document.Decode(&value); err != nil {
			return err
		}
		if err := resolved.Validate(value); err != nil {
			return shortened(err)
		}
		return nil
	}
	return check, nil
}

// shortened returns an error of the validator with only the place of the fault and what is wrong there.
func shortened(err error) error {
	match := validatorPath.FindStringSubmatch(err.Error())
	fault := validatorPath.ReplaceAllString(err.Error(), "")
	// That is how the validator prints a null.
	fault = strings.ReplaceAll(fault, "<invalid reflect.Value>", "the value")
	if match == nil || match[1] == "" {
		return errors.New(fault)
	}
	return errors.New("at " + match[1] + ": " + fault)
}

// Check says why a value does not fit.
func (s Schema) Check(value contracts.JSON) error {
	check, err := s.Checker()
	if err != nil {
		return err
	}
	return check(value)
}

// Object returns the schema as a tool's spec holds it.
func (s Schema) Object() map[string]any {
	object := map[string]any{}
	_ = json.Unmarshal([]byte(s), &object) // A schema that is empty or "true" takes anything, as the empty object does.
	return object
}
