package sense_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/sense"
)

func TestAReportPastItsLimitsIsNoPass(t *testing.T) {
	var r sense.Report
	for i := range sense.MaxTests + 1 {
		r.Record(contracts.Test{ID: fmt.Sprint(i), Status: contracts.Passed})
	}
	report, err := r.Done(nil)
	require.ErrorIs(t, err, sense.ErrTooMuch)
	require.Len(t, report.Tests, sense.MaxTests)
}

func TestTheEndOfAnEndlessLineIsKept(t *testing.T) {
	var got []string
	lines := sense.Lines{Take: func(line []byte) { got = append(got, string(line[max(0, len(line)-3):])) }}
	for _, piece := range []string{"a\r", "\nb", strings.Repeat("x", 3*sense.MaxLine), "end\nlast"} {
		fmt.Fprint(&lines, piece)
	}
	lines.Flush()
	require.Equal(t, []string{"a", "end", "ast"}, got)
}
