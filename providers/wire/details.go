package wire

import (
	"encoding/json"
	"slices"
)

// detail is one entry of OpenRouter's reasoning_details. Its fields stay raw, so that those which Pawl does not know go back unchanged.
type detail map[string]json.RawMessage

// streamedFields names, for each type of detail that comes in pieces, the field that holds the piece. Encrypted reasoning comes whole.
var streamedFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// mergedDetails joins the fragments of each block of reasoning, which have the same type and index.
// A signature covers the whole of a block's text, so Claude refuses a block that is sent back in pieces.
func mergedDetails(fragments []json.RawMessage) []json.RawMessage {
	var blocks []detail
	for _, raw := range fragments {
		var fragment detail
		err := json.Unmarshal(raw, &fragment)
		if err != nil || fragment == nil {
			continue
		}
		if i := slices.IndexFunc(blocks, fragment.continues); i >= 0 {
			blocks[i].extend(fragment)
		} else {
			blocks = append(blocks, fragment)
		}
	}
	var merged []json.RawMessage
	for _, block := range blocks {
		merged = append(merged, json.RawMessage(encoded(block)))
	}
	return merged
}

// text returns a field that is a string, or "" if it is missing or null.
func (d detail) text(field string) (value string) {
	_ = json.Unmarshal(d[field], &value)
	return value
}

// continues reports whether a fragment belongs to a block. A signature ends a block, since some servers give every block the same index.
func (d detail) continues(block detail) bool {
	kind := d.text("type")
	isSameBlock := kind == block.text("type") && string(d["index"]) == string(block["index"])
	return isSameBlock && streamedFields[kind] != "" && block.text("signature") == ""
}

func (d detail) extend(fragment detail) {
	streamed := streamedFields[d.text("type")]
	joined := d.text(streamed) + fragment.text(streamed)
	for field, value := range fragment {
		if string(value) != "null" && string(value) != `""` {
			d[field] = value
		}
	}
	d[streamed] = json.RawMessage(encoded(joined))
}
