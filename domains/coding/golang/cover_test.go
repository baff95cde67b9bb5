package golang

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const coveredSource = `package m

var limit = 3

func Sign(
	n int,
) int {
	// A comment.
	if n > limit {
		return max(
			n,
			1,
		)
	} else if n < 0 {
		return -1
	}
	switch n {
	case 1:
		return 1
	}
	return 0
}

func One() int { return 1 }
`

func TestAProfileIsReadByStatements(t *testing.T) {
	var every []int
	for line := range strings.Count(coveredSource, "\n") + 3 {
		every = append(every, line)
	}
	file := coveredFile{path: "a/m.go", pkg: &goPackage{ImportPath: "m"}, statements: parse([]byte(coveredSource)).statementsOn(every)}
	assert.Equal(t, []int{9, 10, 11, 12, 14, 15, 17, 18, 19, 21, 24}, slices.Sorted(maps.Keys(file.statements)))

	p := newProfile([]coveredFile{file})
	p.take([]byte("mode: set"))
	p.take([]byte("other/m.go:1.1,30.1 1 1"))
	assert.False(t, p.has(file))
	// These are the blocks after Sign(0).
	for _, block := range []string{
		"7.7,9.15 1 1", "9.15,14.3 1 0", "14.8,14.18 1 1", "14.18,16.3 1 0", "17.2,17.11 1 1", "18.9,19.11 1 0", "21.2,21.10 1 1",
		"24.16,24.28 1 0",
	} {
		p.take([]byte("m/m.go:" + block))
	}
	assert.Equal(t, []int{9, 14, 17, 21}, slices.Sorted(maps.Keys(p.run[file.path])))
}

func TestOnlyTestsThatFailWhollyAreLeftOutOfAProfile(t *testing.T) {
	tests := []contracts.Test{
		{ID: "a.TestBroken", Unit: "a", Status: contracts.Failed},
		{ID: "a.TestTable", Unit: "a", Status: contracts.Failed},
		{ID: "a.TestTable/good", Unit: "a", Status: contracts.Passed},
		{ID: "a.TestCommon", Unit: "a", Status: contracts.Failed},
		{ID: "b.TestCommon", Unit: "b", Status: contracts.Passed},
	}
	assert.Equal(t, []string{"TestBroken"}, whollyFailing(tests))
}

func TestWhichCallsMayStartTheProjectsProgram(t *testing.T) {
	for call, want := range map[string]bool{
		`exec.Command("git", "init")`:       false,
		`exec.CommandContext(ctx, "git")`:   false,
		`other.Command(binary)`:             false,
		`exec.Command("go", "run", ".")`:    true,
		`exec.Command("./bin/shop")`:        true,
		`exec.Command(os.Args[0])`:          true,
		`exec.CommandContext(ctx, program)`: true,
	} {
		assert.Equal(t, want, parse([]byte("package m\nfunc f() { "+call+" }")).startsUnknownProgram(), call)
	}
}
