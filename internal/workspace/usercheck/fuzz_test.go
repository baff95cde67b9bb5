package usercheck

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/sensortest"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func fuzz(f *testing.F, reader contracts.Reader, want, output string) {
	tests, err := Validate(reader)
	require.NoError(f, err)
	check := contracts.Check{ID: "own", Dir: ".", Reader: &reader, Tests: tests}
	sensortest.Fuzz(f, Measure, check, sensortest.Sample{Output: output, Want: want, Silent: reader.Format == Lines && !tests})
}

func FuzzJUnit(f *testing.F) {
	const output = "make: entering\n<?xml version='1.0' encoding='ISO-8859-1'?><testsuites><testsuite name='s'>" +
		"<testcase classname='Cart' name='total'><failure message='Stra\xdfe'/></testcase>" +
		"<testcase name='later'><skipped/></testcase></testsuite></testsuites>"
	const want = `{"id":"Cart.total","status":"failed","unit":"own","output":"Straße"},{"id":"s.later","status":"skipped"`
	fuzz(f, contracts.Reader{Format: JUnit}, want, output)
}

func FuzzSARIF(f *testing.F) {
	const output = "\ufeff" + `{"version":"2.1.0","runs":[{"results":[{"ruleId":"R1","message":{"text":"no"},` +
		`"locations":[{"physicalLocation":{"artifactLocation":{"uri":"file:///w/a%20b.c"},"region":{"startLine":3}}}]}]}]}`
	fuzz(f, contracts.Reader{Format: SARIF}, `"path":"a b.c","line":3,"message":"R1: no"`, output)
}

func FuzzFindingLines(f *testing.F) {
	reader := contracts.Reader{Format: Lines, Pattern: `^(?P<path>[^:]+):(?P<line>\d+): (?P<message>.*)$`}
	fuzz(f, reader, `"path":"a.c","line":3,"message":"no"`, "cc a.c\r\na.c:3: no\r\n")
}

func FuzzTestLines(f *testing.F) {
	reader := contracts.Reader{Format: Lines, Pattern: `^(?P<status>ok|not ok) \d+ - (?P<test>.*)`}
	fuzz(f, reader, `{"id":"b","status":"failed"`, "ok 1 - a\nnot ok 2 - b")
}
