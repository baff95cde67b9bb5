package goals

import (
	"encoding/json"
	"io"
)

// WriteJSON writes a result, or any other document, as every face shows it to a program.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
