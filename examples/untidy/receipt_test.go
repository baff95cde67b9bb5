package receipt

import "testing"

func TestLine(t *testing.T) {
	if got, want := Line("tea", 350), "tea................$3.50"; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}

func TestFooter(t *testing.T) {
	if got, want := Footer("10% off on Monday"), "10% off on Monday"; got != want {
		t.Errorf("Footer = %q, want %q", got, want)
	}
}
