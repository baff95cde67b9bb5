package semver_test

import (
	"cmp"
	"strings"
	"testing"

	"example.com/semver"
)

func oracleVersion(t *testing.T, text string) semver.Version {
	t.Helper()
	v, err := semver.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestOracleOrder(t *testing.T) {
	sorted := strings.Fields("0.9.9 1.0.0-2 1.0.0-10 1.0.0--1 1.0.0-1a 1.0.0-a 1.0.0-a.9 1.0.0-a.11 1.0.0-a.11.0 1.0.0-a.x 1.0.0-a-b 1.0.0-rc10 1.0.0-rc2 1.0.0 1.0.2 1.0.10")
	for i, a := range sorted {
		for j, b := range sorted {
			if got := semver.Compare(oracleVersion(t, a), oracleVersion(t, b)); got != cmp.Compare(i, j) {
				t.Errorf("Compare(%s, %s) = %d", a, b, got)
			}
		}
	}
}

func TestOracleRanges(t *testing.T) {
	for _, c := range [][3]string{
		{"^1.2.3", "1.2.3 1.9.0", "1.2.2 1.2.3-rc.1 2.0.0 2.0.0-rc.1"},
		{"^0.2.3", "0.2.3 0.2.10", "0.2.2 0.3.0 0.3.0-0 1.2.3"},
		{"^0.0.3", "0.0.3", "0.0.4 0.0.4-a 0.1.3"},
		{"^0.0.3-rc.2", "0.0.3-rc.10 0.0.3", "0.0.3-rc.1 0.0.4"},
		{"^1.0.0 <1.5.0", "1.4.9", "1.5.0 0.9.0"},
		{">1.0.0 <=1.1.0", "1.1.0", "1.0.0 1.1.1"},
		{"=1.0.0", "1.0.0", "1.0.0-a"},
	} {
		r, err := semver.ParseRange(c[0])
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []bool{true, false} {
			for _, v := range strings.Fields(c[i+1]) {
				if r.Contains(oracleVersion(t, v)) != want {
					t.Errorf("%s contains %s: want %v", c[0], v, want)
				}
			}
		}
	}
	for _, bad := range []string{"^", "^x", "^^1.0.0", "=>1.0.0"} {
		if _, err := semver.ParseRange(bad); err == nil {
			t.Errorf("accepted %q", bad)
		}
	}
}
