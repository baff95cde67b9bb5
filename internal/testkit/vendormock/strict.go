package vendormock

import (
	"bytes"
	"encoding/json"
	"errors"
)

type object = map[string]any

// strictly decodes JSON, and refuses a field that the type lacks.
func strictly[T any](data []byte) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	return value, err
}

// objections gathers what a vendor would refuse a request for.
type objections []error

func (o *objections) add(err error) { *o = append(*o, err) }

// demand adds an objection unless something holds.
func (o *objections) demand(holds bool, otherwise string) {
	if !holds {
		o.add(errors.New(otherwise))
	}
}

func (o *objections) err() error { return errors.Join(*o...) }

func isObject(data []byte) bool { return json.Valid(data) && bytes.HasPrefix(data, []byte("{")) }

// halves splits text, as a stream does.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
