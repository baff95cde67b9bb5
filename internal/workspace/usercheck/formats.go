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
		Results *[]struct {
			RuleID, Kind, Level string
			Message             struct{ Text string }
			Locations           []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           struct{ StartLine int }
				}
			}
		}
	}
}

func (m *measurement) readSARIF(data []byte) error {
	var log sarifLog
	if err := json.NewDecoder(bytes.NewReader(data[max(bytes.IndexByte(data, '{'), 0):])).Decode(&log); err != nil {
		return err
	}
	if len(log.Runs) == 0 {
		return errors.New("it has no run")
	}
	for _, run := range log.Runs {
		if run.Results == nil {
			return errors.New("a run has no list of results, so its tool did not finish")
		}
		for _, result := range *run.Results {
			// Suppressed results count, or a comment could remove one.
			if cmp.Or(result.Kind, "fail") != "fail" || result.Level == "none" {
				continue
			}
			name := ""
			line := 0
			if len(result.Locations) > 0 {
				at := result.Locations[0].PhysicalLocation
				if uri, err := url.Parse(at.ArtifactLocation.URI); err == nil {
					name = uri.Path
					line = at.Region.StartLine
				}
			}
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
			number, _ := strconv.Atoi(group("line")) // none is 0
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
