package semver

import "testing"

func TestCaretWithPrerelease(t *testing.T) {
	r, err := ParseRange("^1.0.0-rc.2")
	if err != nil {
		t.Fatal(err)
	}
	if !r.Contains(Version{Major: 1, Pre: "rc.10"}) || r.Contains(Version{Major: 2}) {
		t.Fatal("wrong bounds")
	}
}
