// Package cart prices a shopping cart.
//
// It has a logic bug on purpose, which no mechanical fixer can repair.
package cart

// Item is one line of a cart.
type Item struct {
	Cents    int
	Quantity int
}

const (
	shipping         = 500
	freeShippingFrom = 5000
)

// Total returns what a cart costs. Shipping is free from $50.
func Total(items []Item) int {
	total := 0
	for _, item := range items {
		total += item.Cents * item.Quantity
	}
	if total > freeShippingFrom {
		return total
	}
	return total + shipping
}
