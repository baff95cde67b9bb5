package dashboard

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// grouped returns a number with commas between its thousands.
func grouped(n any) string { return message.NewPrinter(language.English).Sprint(n) }

// counted returns a whole number of any type with its noun, as in "1 call" and "1,200 tokens".
func counted(n any, noun string) string {
	number := grouped(n)
	if number == "1" {
		return "1 " + noun
	}
	return number + " " + noun + "s"
}

// spendOf says what some goals have used of models, with the money first if the price is known.
func spendOf(u contracts.Usage) string {
	var parts []string
	if u.Cost > 0 {
		parts = append(parts, dollars(u.Cost))
	}
	if u.ModelCalls > 0 || u.Tokens() > 0 {
		parts = append(parts, counted(u.Tokens(), "token"), counted(u.ModelCalls, "model call"))
	}
	if u.Unknown {
		parts = append(parts, "an outside agent's spend is not known")
	}
	if len(parts) == 0 {
		return "no model calls"
	}
	return strings.Join(parts, " · ")
}

// dollars gives cents, and more digits for an amount that cents would hide.
func dollars(cost float64) string {
	if cost < 0.1 {
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}
