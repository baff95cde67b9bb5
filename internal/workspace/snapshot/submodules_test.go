package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASubmodulesAddressMayBeRelative(t *testing.T) {
	for _, c := range []struct{ outer, address, want string }{
		{"https://example.com/shop/cart.git", "../data.git", "https://example.com/shop/data.git"},
		{"https://example.com/shop/cart/", "./data", "https://example.com/shop/cart/data"},
		{"git@example.com:shop/cart", "../../other/data", "git@example.com:other/data"},
		{"https://example.com/shop/cart", "https://example.org/data", "https://example.org/data"},
	} {
		assert.Equal(t, c.want, resolveAddress(c.outer, c.address))
	}
}
