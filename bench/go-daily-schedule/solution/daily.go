// Package daily works out when a daily job next runs.
package daily

import (
	"fmt"
	"time"
	_ "time/tzdata" // Hosts may have no zone database.
)

// Schedule is a time of day in a zone.
type Schedule struct {
	hour, minute int
	zone         *time.Location
	skipWeekends bool
}

// New reads a time such as "09:30" and an IANA zone name.
func New(clock, zone string, skipWeekends bool) (Schedule, error) {
	at, err := time.Parse("15:04", clock)
	if err != nil {
		return Schedule{}, fmt.Errorf("time of day: %w", err)
	}
	loc, err := time.LoadLocation(zone)
	if err != nil {
		return Schedule{}, err
	}
	return Schedule{at.Hour(), at.Minute(), loc, skipWeekends}, nil
}

// Next returns the first run after the given instant.
func (s Schedule) Next(after time.Time) time.Time {
	year, month, day := after.In(s.zone).Date()
	next := time.Date(year, month, day, s.hour, s.minute, 0, 0, s.zone)
	for !next.After(after) || s.skips(next.Weekday()) {
		next = next.AddDate(0, 0, 1)
	}
	return next
}

func (s Schedule) skips(day time.Weekday) bool {
	return s.skipWeekends && (day == time.Saturday || day == time.Sunday)
}
