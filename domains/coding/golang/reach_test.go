package golang

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func guarded(constraint string) string { return "//go:build " + constraint + "\n\npackage m\n" }

func TestReachFindsTheVariantThatBuildsAChangedFile(t *testing.T) {
	const test = "\nfunc TestA(t *testing.T) {}\n"
	onlyTagged := workflow("run: go test -tags db ./...")
	alsoTagged := workflow("run: go test ./...", "run: go test -tags db ./...")
	for _, c := range []struct {
		name         string
		base, change fixture.Files
		want         string
	}{
		{name: "an ordinary file", change: fixture.Files{"a.go": guarded("unix")}},
		{name: "a tag", change: fixture.Files{"a.go": guarded("db && (fast || !slow)")}, want: "go-test-db"},
		{name: "the old syntax", change: fixture.Files{"a.go": "\ufeff// +build a,b\r\n\r\npackage m\r\n"}, want: "go-test-a+b"},
		{name: "a file's name", change: fixture.Files{"a_windows.go": "package m\n"}, want: "go-types-windows-amd64"},
		{name: "any other system", change: fixture.Files{"a.go": guarded("!linux")}, want: "go-types-darwin-arm64"},
		{name: "a processor", change: fixture.Files{"a_s390x.go": guarded("db")}, want: "go-types-linux-s390x-db"},
		{name: "no cgo", change: fixture.Files{"a.go": guarded("!cgo")}, want: "go-test-nocgo"},
		{name: "C behind a tag", change: fixture.Files{"a.c": "//go:build db\n\nint a;\n"}, want: "go-test-db"},
		{
			name:   "a deleted file",
			base:   bareModule.With(fixture.Files{"a.go": guarded("db")}),
			change: fixture.Files{"a.go": fixture.Gone},
			want:   "go-test-db",
		},
		{name: "CI's own tag", base: onlyTagged, change: fixture.Files{"a.go": guarded("db")}},
		{name: "without CI's own tag", base: onlyTagged, change: fixture.Files{"a.go": guarded("!db")}, want: "go-test-untagged"},
		{
			name: "CI's other tags, for any change", base: alsoTagged.With(fixture.Files{"a_test.go": guarded("db")}),
			change: fixture.Files{"b.go": "package m\n"}, want: "go-test-db",
		},
		{name: "CI's other tags, where no file has them", base: alsoTagged, change: fixture.Files{"b.go": "package m\n"}},
		{
			name: "a test that is put behind a tag", base: bareModule.With(fixture.Files{"a_test.go": "package m\n" + test}),
			change: fixture.Files{"a_test.go": guarded("db") + test}, want: "go-types-db",
		},
		{name: "ignore", change: fixture.Files{"a.go": guarded("ignore")}},
		{name: "an older release", change: fixture.Files{"a.go": guarded("!go1.18")}},
		{name: "a list of tools", change: fixture.Files{"a.go": guarded("tools") + "import _ \"x\"\n"}},
		{name: "a program beside a library", change: fixture.Files{"a.go": "//go:build mage\n\npackage main\n"}},
		{name: "test data", change: fixture.Files{"testdata/a_windows.go": "package m\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := bareModule.With(c.base)
			candidate := base.With(c.change)
			changed := slices.Sorted(maps.Keys(c.change))
			var ids []string
			for _, check := range reach(base.Tree(), candidate.Tree(), checks(base.Tree()), changed) {
				ids = append(ids, check.ID)
			}
			assert.Equal(t, c.want, strings.Join(ids, " "))
		})
	}
}

func TestOnlyAPackageWithNoFallbackNeedsCgo(t *testing.T) {
	withC := bareModule.With(fixture.Files{"c.go": "package m\n\nimport \"C\"\n"})
	withFallback := withC.With(fixture.Files{"pure.go": guarded("!cgo")})
	forMacs := bareModule.With(fixture.Files{"c_darwin.go": withC["c.go"]})

	assert.Equal(t, "c.go", fileThatNeedsCgo(withC.Tree(), ".", true))
	assert.Equal(t, "c.go", fileThatNeedsCgo(withFallback.Tree(), ".", false))
	assert.Empty(t, fileThatNeedsCgo(withFallback.Tree(), ".", true))
	assert.Empty(t, fileThatNeedsCgo(forMacs.Tree(), ".", false))
}
