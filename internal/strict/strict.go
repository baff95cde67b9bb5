// Package strict decodes JSON that a person or a model wrote, and says what is wrong with it in the words of the document.
package strict

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"
)

// Decode reads one value, and refuses a key that the target does not have.
func Decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return Explain(decoder.Decode(into))
}

// Explain returns an error of encoding/json without the names of Go's types.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	if !isWrongType {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	found, _, _ := strings.Cut(wrong.Value, " ")
	wanted := Kind(wrong.Type)
	said := fmt.Sprintf("it must be %s, and not %s", wanted, valueKinds[found])
	switch {
	case wanted == wholeNumber && found == "number":
		said = "it must be " + wholeNumber + " of an ordinary size"
	case wanted == text && (found == "number" || found == "bool"):
		said += ". Put it in quotes"
	}
	if key := keyOf(wrong.Field); key != "" {
		said = key + ": " + said
	}
	return errors.New(said)
}

// keyOf takes the embedded structs out of a field's path. Their names start with a capital, and no key does.
func keyOf(field string) string {
	var keys []string
	for part := range strings.SplitSeq(field, ".") {
		if part != "" && !unicode.IsUpper(rune(part[0])) {
			keys = append(keys, part)
		}
	}
	return strings.Join(keys, ".")
}

const (
	text        = "text"
	wholeNumber = "a whole number"
)

var valueKinds = map[string]string{
	"string": text, "number": "a number", "bool": "true or false", "array": "a list", "object": "an object", "null": "empty",
}

// Kind says what a document must hold to fill a type, as in "a list".
func Kind(t reflect.Type) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	zero := reflect.Zero(t)
	switch {
	case t.Kind() == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return text
	case t.Kind() == reflect.Bool:
		return valueKinds["bool"]
	case zero.CanInt() || zero.CanUint():
		return wholeNumber
	case zero.CanFloat():
		return valueKinds["number"]
	case t.Kind() == reflect.Slice:
		return valueKinds["array"]
	default:
		return valueKinds["object"]
	}
}
