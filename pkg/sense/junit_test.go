package sense_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/sense"
)

func TestAnOddCharacterDoesNotLoseAJUnitReport(t *testing.T) {
	for name, test := range map[string]struct{ prolog, text, want string }{
		"a control character": {text: "a\x00b\x1bc", want: "a\ufffdb\ufffdc"},
		"one by number":       {text: "a&#27;b&#x0;c&#xD800;d&#99999999999;", want: "a\ufffdb\ufffdc\ufffdd\ufffd"},
		"one in CDATA":        {text: "<![CDATA[a\x07<b>]]>", want: "a\ufffd<b>"},
		"a legal one":         {text: "a&#10;&#x1F600;", want: "a\n\U0001F600"},
		"invalid UTF-8":       {prolog: `<?xml version="1.0" encoding="UTF-8"?>`, text: "a\xffb", want: "a\ufffdb"},
		"another encoding":    {prolog: `<?xml version="1.0" encoding="ISO-8859-1"?>`, text: "Stra\xdfe\x01", want: "Straße\ufffd"},
		"text before it":      {prolog: "\ufeffmake: entering\r\n", text: "a", want: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			failing := `<testcase name="bad"><failure>` + test.text + `</failure></testcase>`
			report := test.prolog + `<testsuite>` + failing + `<testcase name="good"/></testsuite>`
			cases, err := sense.ReadJUnit([]byte(report))
			require.NoError(t, err)
			assert.Equal(t, []sense.JUnitCase{
				{Name: "bad", Status: contracts.Failed, Message: test.want},
				{Name: "good", Status: contracts.Passed},
			}, cases)
		})
	}
}

func TestJUnitStatuses(t *testing.T) {
	cases, err := sense.ReadJUnit([]byte(`<testsuites><testsuite name="s">
		<testcase classname="C" name="error"><error message="boom"/><system-out>said</system-out></testcase>
		<testcase name="skipped"><skipped message="later"/></testcase>
		<testcase name="disabled" status="disabled"/>
		<testcase name="passed when rerun"><flakyFailure message="once"/></testcase>
	</testsuite></testsuites>`))
	require.NoError(t, err)
	assert.Equal(t, []sense.JUnitCase{
		{Suite: "s", Class: "C", Name: "error", Status: contracts.Failed, Message: "boom", Printed: "said"},
		{Suite: "s", Name: "skipped", Status: contracts.Skipped, Message: "later"},
		{Suite: "s", Name: "disabled", Status: contracts.Skipped},
		{Suite: "s", Name: "passed when rerun", Status: contracts.Passed},
	}, cases)
}

func TestAJUnitReportThatIsCutShortIsAnError(t *testing.T) {
	_, err := sense.ReadJUnit([]byte(`<testsuite><testcase name="good"/><testcase name="bad"><fail`))
	require.Error(t, err)
}
