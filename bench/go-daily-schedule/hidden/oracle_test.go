package daily_test

import (
	"testing"
	"time"

	"example.com/daily"
)

func TestOracleWholeYear(t *testing.T) {
	for _, zone := range []string{"UTC", "Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe"} {
		loc, err := time.LoadLocation(zone)
		if err != nil {
			t.Fatal(err)
		}
		for _, skip := range []bool{false, true} {
			s, err := daily.New("21:30", zone, skip)
			if err != nil {
				t.Fatal(err)
			}
			for at := time.Date(2024, 1, 1, 0, 30, 0, 0, time.UTC); at.Year() == 2024; at = at.Add(7 * time.Hour) {
				want := at.In(loc)
				for {
					want = want.Add(30 * time.Minute)
					weekend := want.Weekday() == time.Saturday || want.Weekday() == time.Sunday
					if want.Hour() == 21 && want.Minute() == 30 && !(skip && weekend) {
						break
					}
				}
				for _, from := range []time.Time{at, at.In(time.FixedZone("east", 13*3600))} {
					if got := s.Next(from); !got.Equal(want) {
						t.Fatalf("%s: Next(%v) = %v, want %v", zone, from, got, want)
					}
				}
			}
		}
	}
}

func TestOracleBadInput(t *testing.T) {
	if _, err := daily.New("25:00", "UTC", false); err == nil {
		t.Fatal("accepted 25:00")
	}
}
