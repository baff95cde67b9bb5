package daily

import (
	"testing"
	"time"
)

func TestClockChange(t *testing.T) {
	s, err := New("09:00", "Europe/Berlin", false)
	if err != nil {
		t.Fatal(err)
	}
	got := s.Next(time.Date(2024, 3, 30, 12, 0, 0, 0, time.UTC))
	if !got.Equal(time.Date(2024, 3, 31, 7, 0, 0, 0, time.UTC)) {
		t.Fatalf("got %v", got)
	}
}
