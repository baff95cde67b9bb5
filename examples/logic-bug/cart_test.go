package cart

import "testing"

func TestSmallOrderPaysShipping(t *testing.T) {
	if got := Total([]Item{{Cents: 1000, Quantity: 2}}); got != 2500 {
		t.Errorf("Total = %d, want 2500", got)
	}
}

func TestFiftyDollarsShipsFree(t *testing.T) {
	if got := Total([]Item{{Cents: 2500, Quantity: 2}}); got != 5000 {
		t.Errorf("Total = %d, want 5000", got)
	}
}

func TestLargeOrderShipsFree(t *testing.T) {
	if got := Total([]Item{{Cents: 9000, Quantity: 1}}); got != 9000 {
		t.Errorf("Total = %d, want 9000", got)
	}
}
