package counters_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"example.com/counters"
)

func oracleMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// oracleSession opens dir, checks the counter, adds to it and returns the log.
func oracleSession(t *testing.T, dir string, want int64, deltas ...int64) []byte {
	t.Helper()
	s, err := counters.Open(dir)
	oracleMust(t, err)
	if got := s.Get("n"); got != want {
		t.Fatalf("n = %d, want %d", got, want)
	}
	for _, d := range deltas {
		oracleMust(t, s.Add("n", d))
	}
	oracleMust(t, s.Close())
	data, err := os.ReadFile(filepath.Join(dir, "wal.log"))
	oracleMust(t, err)
	return data
}

func oracleSetLog(t *testing.T, dir string, data []byte) {
	t.Helper()
	oracleMust(t, os.WriteFile(filepath.Join(dir, "wal.log"), data, 0o644))
}

func TestOracleTornTail(t *testing.T) {
	log := oracleSession(t, t.TempDir(), 0, 1, 2)
	if len(log) != 50 {
		t.Fatalf("the format changed: %d bytes", len(log))
	}
	for cut := range len(log) {
		dir := t.TempDir()
		oracleSetLog(t, dir, log[:cut])
		kept := int64(cut / 25)
		oracleSession(t, dir, kept, -10)
		oracleSession(t, dir, kept-10)
	}
}

func TestOracleInterruptedCompact(t *testing.T) {
	dir := t.TempDir()
	for total := int64(0); total < 39; total += 13 {
		log := oracleSession(t, dir, total, 1, 2)
		s, err := counters.Open(dir)
		oracleMust(t, err)
		oracleMust(t, errors.Join(s.Compact(), s.Close()))
		oracleSetLog(t, dir, log)
		oracleSession(t, dir, total+3, 10)
		oracleSession(t, dir, total+13)
	}
}

func TestOracleCorruption(t *testing.T) {
	for _, at := range []int{5, 20, 49} {
		dir := t.TempDir()
		log := oracleSession(t, dir, 0, 1, 2)
		log[at] ^= 1
		oracleSetLog(t, dir, log)
		if _, err := counters.Open(dir); !errors.Is(err, counters.ErrCorrupt) {
			t.Errorf("byte %d: err = %v", at, err)
		}
	}
}
