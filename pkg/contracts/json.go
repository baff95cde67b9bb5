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
	if err != nil {
		panic(err)
	}
	if err := j.UnmarshalJSON(data); err != nil {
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
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || value == nil {
		*j = ""
		return err
	}
	// Encoding the value again sorts its keys and drops its spaces.
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	*j = JSON(bytes.TrimSpace(text.Bytes()))
	return err
}
