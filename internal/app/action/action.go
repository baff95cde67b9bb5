// Package action is the work of the GitHub Action, once action.yml has installed Pawl and checked the repository out.
//
// For a pull request it does this:
//
//	judge the head against its merge base
//	if only changes to tests are in the way, look for a maintainer's approval, and judge again with it
//	write the job's summary, the annotations and a SARIF file, and keep one comment up to date
//
// For any other run on the default branch it only measures that, so that the cache which pull requests read is warm.
package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/internal/github"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Action is one run.
type Action struct {
	Job     Job
	Goals   *goals.Client
	Options contracts.Options
	// Attend sees a goal through, and shows its progress.
	Attend func(ctx context.Context, id string) (contracts.Result, error)
	// Log is the job's, in which the runner reads its commands.
	Log io.Writer
}

// Run returns the verdict. Once there is one, only a fault in writing the job's own files is an error.
func (a Action) Run(ctx context.Context) (contracts.Result, error) {
	pull := a.Job.Pull
	if pull == nil {
		return a.judge(ctx, goals.Change{Base: "HEAD", Head: "HEAD"})
	}
	result, err := a.judge(ctx, goals.Change{Base: pull.Base.SHA, Head: pull.Head.SHA})
	if err != nil {
		return result, err
	}
	var approver github.Approver
	if result.CanBeApproved() {
		approver = a.findApprover(ctx, result.Approval.Digest)
	}
	if approver.Login != "" {
		result, err = a.judgeApproved(ctx, result)
		if err != nil {
			return result, err
		}
	}
	page := report.Page{Result: result, Preface: preface(pull.Head.SHA, approver), HowToApprove: howToApprove(result)}
	a.annotate(result)
	a.comment(ctx, page)
	return result, a.Job.writeFiles(page)
}

func (a Action) judge(ctx context.Context, change goals.Change) (contracts.Result, error) {
	submission, err := a.Goals.ToJudge(ctx, change)
	if err != nil {
		return contracts.Result{}, err
	}
	submission.Options = a.Options
	return a.see(ctx, submission)
}

func (a Action) judgeApproved(ctx context.Context, unapproved contracts.Result) (contracts.Result, error) {
	submission, err := a.Goals.Approving(ctx, unapproved, "")
	if err != nil {
		return unapproved, err
	}
	return a.see(ctx, submission)
}

func (a Action) see(ctx context.Context, submission contracts.Submission) (contracts.Result, error) {
	id, err := a.Goals.Start(ctx, submission)
	if err != nil {
		return contracts.Result{}, err
	}
	// The progress has the names and the output of the pull request's tests, which must not be read as commands.
	defer stopCommands(a.Log)()
	return a.Attend(ctx, id)
}

// findApprover takes a fault for no approval, so the change stays rejected.
func (a Action) findApprover(ctx context.Context, digest string) (approver github.Approver) {
	repository, err := github.Open(a.Job.Repository)
	if err == nil {
		approver, err = repository.FindApprover(ctx, a.Job.Pull.Number, a.Job.Pull.User.Login, digest)
	}
	if err != nil {
		return github.Approver{PassedOver: []string{"The approvals could not be read: " + err.Error()}}
	}
	return approver
}

func preface(head string, approver github.Approver) []string {
	lines := []string{fmt.Sprintf("This is the verdict on commit %.12s.", head)}
	if approver.Login != "" {
		lines = append(lines, "The changes to tests were approved by "+approver.Login+".")
	}
	return append(lines, approver.PassedOver...)
}

func howToApprove(r contracts.Result) string {
	if r.Approval == nil {
		return ""
	}
	return strings.Join([]string{
		"To accept exactly these, a maintainer other than the author submits a review that starts with this line. " +
			"A comment will do too, if the job is then run again.",
		"",
		"```",
		github.ApprovingWords(r.Approval.Digest),
		"```",
	}, "\n")
}

func (a Action) comment(ctx context.Context, page report.Page) {
	marker := a.Job.marker(page.Result.Workspace.Prefix)
	repository, err := github.Open(a.Job.Repository)
	if err == nil {
		err = repository.KeepComment(ctx, a.Job.Pull.Number, marker, page.Within(github.MaxBody-len(marker+"\n")))
	}
	switch {
	case errors.Is(err, github.ErrReadOnly):
		writeCommand(a.Log, "notice", nil, "Pawl's report is in the job's summary, since "+err.Error()+". That is usual for a fork.")
	case err != nil:
		writeCommand(a.Log, "warning", nil, "Pawl's report is in the job's summary. It could not be made a comment: "+err.Error())
	}
}
