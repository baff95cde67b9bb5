package contracts

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// JSON is one JSON value whose shape a domain decides. Its keys are sorted and it
// has no spaces, so equal values are equal strings. The empty string is no value.
type JSON string

// JSONOf returns a value as JSON. It panics on one that JSON cannot hold, such as a channel.
func JSONOf(value any) (j JSON) {
	data, err := json.Marshal(value)
	if err == nil {
		err = j.UnmarshalJSON(data)
	}
	if err != nil {
		panic(err)
	}
	return j
}

// Decode reads the value as json.Unmarshal does.
func (j JSON) Decode(into any) error { return json.Unmarshal([]byte(cmp.Or(j, "null")), into) }

// MarshalJSON implements json.Marshaler.
func (j JSON) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(j, "null")), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (j *JSON) UnmarshalJSON(data []byte) error {
	var value any
	var text bytes.Buffer
	decoder := json.NewDecoder(bytes.NewReader(data))
	encoder := json.NewEncoder(&text)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if err := decoder.Decode(&value); err != nil || value == nil {
		*j = ""
		return err
	}
	err := encoder.Encode(value)
	*j = JSON(bytes.TrimSpace(text.Bytes()))
	return err
}
