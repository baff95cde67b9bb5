package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// mostlyFailing has one test that passes, and twelve that lack a database.
func mostlyFailing() fixture.Files {
	return fixture.Files{"notes": "1", "pawl.toml": `[[check]]
id = "unit"
command = "echo sum ok; seq 12 | sed 's/.*/db& failed: no database/'"
format = "lines"
pattern = '^(?P<test>\w+) (?P<status>\w+).*'
`}
}

func TestEveryFormOfAResultSaysWhatWasNotMeasured(t *testing.T) {
	files := mostlyFailing()
	u := newUser(t, files)
	change := edited(t, files, "notes", "1", "2")

	r := u.gate(files, change).exits(3).result()
	assert.Equal(t, contracts.ReasonEnvironment, r.Reason)
	assert.Contains(t, r.Detail, "12 of 13 tests")
	assert.Nil(t, r.Delivered)
	require.Len(t, r.Unmeasured, 12)
	assert.Equal(t, contracts.Unmeasured{Kind: contracts.FailsOnBoth, Subject: "db1", Detail: "db1 failed: no database"}, r.Unmeasured[0])
	for format, want := range map[string]string{
		"text":     "Unmeasured db1 fails on both trees",
		"markdown": "### Not measured\n\n- ` db1 fails on both trees",
		"sarif":    `{"descriptor":{"id":"fails_on_both"},"level":"warning"`,
		"junit":    `<skipped message="fails_on_both">db1 failed: no database</skipped>`,
	} {
		shown := u.pawl(0, "show", "--format", format, r.ID).stdout.String()
		assert.Contains(t, shown, want)
		assert.Contains(t, shown, "12 of 13 tests")
	}

	known := u.gate(files, change, "--tolerate", "db*").exits(0).result()
	assert.Regexp(t, `db1 and 11 more were not measured\.$`, known.Detail)
	assert.Contains(t, u.pawl(0, "show", known.ID).stdout.String(), "Tolerated  unit: 12 failing tests, such as db1")
}

func TestAResultWithNothingUnmeasuredStillHasTheKey(t *testing.T) {
	files := quickCart(t)
	assert.Contains(t, newUser(t, files).gate(files, mendedQuickCart(t)).exits(0).stdout.String(), `"unmeasured": []`)
}

func TestNoModelIsPaidWhereTheSuiteDoesNotWork(t *testing.T) {
	model := fakemodel.Start(t, submit)
	r := newUser(t, mostlyFailing()).ask(model, "--accept", "grep 2 notes").exits(3).result()
	assert.Contains(t, r.Detail, "12 of 13 tests do not pass on the base")
	assert.Empty(t, model.Requests())
}

func TestDoctorRunsTheSuite(t *testing.T) {
	u := newUser(t, mostlyFailing())
	assert.Regexp(t, `FAIL +suite +12 of 13 tests do not pass, `, u.pawl(3, "doctor", "--run").stdout.String())
	assert.Regexp(t, `ok +suite +it works under Pawl: 1 passed, 12 failed`, u.pawl(0, "doctor", "--run", "--tolerate", "db*").stdout.String())
	assert.Empty(t, decode[[]contracts.Result](u.pawl(0, "list", "--json")), "a trial is no goal of the user's")
}
