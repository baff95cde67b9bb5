package action

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxSummary is the size of the longest summary that GitHub takes from one step.
const maxSummary = 1 << 20

// Job is what the runner says of the job that it runs.
type Job struct {
	// Repository is like "octo/shop".
	Repository string
	// Pull is nil for a run on the default branch.
	Pull *Pull
	// name tells this job from others that comment on the same pull request.
	name string
}

// Pull is a pull request, as an event describes it.
type Pull struct {
	Number     int
	User       struct{ Login string }
	Base, Head struct{ SHA string }
}

// ReadJob reads the runner's variables and its file of the event.
func ReadJob() (Job, error) {
	job := Job{Repository: os.Getenv("GITHUB_REPOSITORY"), name: os.Getenv("GITHUB_WORKFLOW") + "/" + os.Getenv("GITHUB_JOB")}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return job, errors.New("this command is for a job of GitHub Actions, and GITHUB_EVENT_PATH names no event. Elsewhere, use pawl gate")
	}
	var event struct {
		Pull       *Pull `json:"pull_request"`
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return job, fmt.Errorf("the job's event cannot be read: %w", err)
	}
	switch name := os.Getenv("GITHUB_EVENT_NAME"); {
	case (name == "pull_request" || name == "pull_request_review") && event.Pull != nil:
		job.Pull = event.Pull
		return job, nil
	case name == "push" && os.Getenv("GITHUB_REF") == "refs/heads/"+event.Repository.DefaultBranch:
		return job, nil
	default:
		// To pass on another event would give a commit a green check that nothing has earned.
		// And under pull_request_target, a stranger's code would run beside the default branch's cache and secrets.
		return job, fmt.Errorf("the Action runs on pull_request, on pull_request_review, and on a push to the default branch. "+
			"This is the event %s on %s", name, os.Getenv("GITHUB_REF"))
	}
}

// marker names the comment of this job and of a folder of the repository.
func (j Job) marker(folder string) string {
	return "<!-- pawl " + contracts.DigestOf([]byte(j.name + "\n" + folder)).Hex()[:12] + " -->"
}

// writeFiles writes the job's summary, a SARIF file, and the step's outputs.
func (Job) writeFiles(page report.Page) error {
	var sarif bytes.Buffer
	if err := report.Formats()["sarif"](&sarif, page.Result); err != nil {
		return err
	}
	sarifFile := filepath.Join(os.Getenv("RUNNER_TEMP"), "pawl-"+page.Result.ID+".sarif")
	outputs := fmt.Sprintf("outcome=%s\nsarif=%s\n", page.Result.Outcome, sarifFile)
	return errors.Join(
		os.WriteFile(sarifFile, sarif.Bytes(), 0o644),
		addToFile("GITHUB_STEP_SUMMARY", page.Within(maxSummary)),
		addToFile("GITHUB_OUTPUT", outputs),
	)
}

func addToFile(variable, text string) error {
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
