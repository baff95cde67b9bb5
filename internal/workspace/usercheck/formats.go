package usercheck

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

func (m *measurement) readJUnit(data []byte) error {
	cases, err := sense.ReadJUnit(data)
	for _, c := range cases {
		id := strings.TrimPrefix(cmp.Or(c.Class, c.Suite)+"."+c.Name, ".")
		m.test(id, c.Status, c.Message)
	}
	return err
}

// sarifLog is the part of SARIF 2.1.0 that holds findings.
type sarifLog struct {
	Runs []struct {
		// Results is absent or null if the tool did not get as far as analysing.
		Results *[]sarifResult
	}
}

type sarifResult struct {
	RuleID, Kind, Level string
	Message             struct{ Text string }
	Locations           []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
}

// isFailure is true of a suppressed result too, or else a comment in the code could remove one.
func (r sarifResult) isFailure() bool { return cmp.Or(r.Kind, "fail") == "fail" && r.Level != "none" }

// place returns the result's first location, or nothing if it has none that can be read.
func (r sarifResult) place() (name string, line int) {
	if len(r.Locations) == 0 {
		return "", 0
	}
	at := r.Locations[0].PhysicalLocation
	uri, err := url.Parse(at.ArtifactLocation.URI)
	if err != nil {
		return "", 0
	}
	return uri.Path, at.Region.StartLine
}

func (m *measurement) readSARIF(data []byte) error {
	// A tool may print other things before and after its log.
	start := max(bytes.IndexByte(data, '{'), 0)
	var log sarifLog
	if err := json.NewDecoder(bytes.NewReader(data[start:])).Decode(&log); err != nil {
		return err
	}
	if len(log.Runs) == 0 {
		return errors.New("it has no run")
	}
	for _, run := range log.Runs {
		if run.Results == nil {
			return errors.New("a run has no list of results, so its tool did not finish")
		}
		for _, result := range lists.Only(*run.Results, sarifResult.isFailure) {
			name, line := result.place()
			m.finding(name, line, strings.TrimPrefix(result.RuleID+": "+result.Message.Text, ": "))
		}
	}
	return nil
}

// matcher returns a reader of single lines. A status that it does not know is a failure.
func (m *measurement) matcher() func([]byte) {
	pattern := regexp.MustCompile(m.check.Reader.Pattern)
	return func(line []byte) {
		if len(line) > sense.MaxText {
			line = line[:sense.MaxText]
		}
		match := pattern.FindStringSubmatch(sense.Text(string(bytes.TrimPrefix(line, []byte("\ufeff")))))
		if match == nil {
			return
		}
		group := func(name string) string {
			if i := pattern.SubexpIndex(name); i > 0 {
				return strings.TrimSpace(match[i])
			}
			return ""
		}
		if !m.check.Tests {
			// A finding without a line has the number 0.
			number, _ := strconv.Atoi(group("line"))
			m.finding(group("path"), number, group("message"))
			return
		}
		switch strings.ToLower(group("status")) {
		case "ok", "pass", "passed":
			m.test(group("test"), contracts.Passed, "")
		case "skip", "skipped", "ignored", "todo":
			m.test(group("test"), contracts.Skipped, "")
		default:
			m.test(group("test"), contracts.Failed, match[0])
		}
	}
}
