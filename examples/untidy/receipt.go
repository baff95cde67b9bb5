// Package receipt prints till receipts.
//
// It is broken on purpose, in ways that need no model: one import is missing,
// another is unused, and vet objects to a format string.
package receipt

import (
	"fmt"
	"os"
)

// Line returns one line of a receipt, with the price at the right margin.
func Line(item string, cents int) string {
	price := Money(cents)
	return item + strings.Repeat(".", max(1, 24-len(item)-len(price))) + price
}

// Footer returns the shop's closing words.
func Footer(words string) string {
	return fmt.Sprintf(words)
}
