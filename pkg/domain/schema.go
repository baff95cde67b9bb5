package domain

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"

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

// The validator names every schema on the way to a fault. The last says where it is.
var route = regexp.MustCompile(`^(?:validating [^:]*: )*validating (?:root|([^:]*)): `)

// Checker returns a function that says why a value does not fit.
func (s Schema) Checker() (func(contracts.JSON) error, error) {
	if s == "" {
		return func(contracts.JSON) error { return nil }, nil
	}
	schema := new(jsonschema.Schema)
	if err := json.Unmarshal([]byte(s), schema); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	return func(j contracts.JSON) error {
		var value any
		if err := j.Decode(&value); err != nil {
			return err
		}
		err := resolved.Validate(value)
		if err == nil {
			return nil
		}
		if at := route.FindStringSubmatch(err.Error()); at != nil && at[1] != "" {
			return errors.New("at " + at[1] + ": " + err.Error()[len(at[0]):])
		}
		return errors.New(route.ReplaceAllString(err.Error(), ""))
	}, err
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
	_ = json.Unmarshal([]byte(s), &object) // one that is empty or true takes anything
	return object
}
