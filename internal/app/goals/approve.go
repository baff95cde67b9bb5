package goals

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Approving returns the new goal that judges an ended goal's last candidate again, with its changes to tests accepted.
// The base, the candidate, the checks that the user added and the options all come from what the first goal stored, and
// not from the user's folder. A digest that is not empty must be the approval's.
func (c *Client) Approving(ctx context.Context, r contracts.Result, digest string) (contracts.Submission, error) {
	switch {
	case !r.CanBeApproved():
		return contracts.Submission{}, refuse("goal %s has not ended with changes to tests to approve: it is %s", r.ID, r.Outcome)
	case digest != "" && !strings.EqualFold(digest, r.Approval.Digest):
		return contracts.Submission{}, refuse("the changes to tests in goal %s have the digest %s, and not %s. Read them with %s show %s",
			r.ID, r.Approval.Digest, digest, c.User.Program, r.ID)
	}
	spec, err := c.specOf(ctx, r)
	if err != nil {
		return contracts.Submission{}, err
	}
	submission := submissionOf(spec)
	submission.Options = c.repeatable(submission.Options)
	submission.Approve = r.Approval.Digest
	submission.Continues = explanationOf(r)
	if submission.Patch == "" {
		submission.Patch, err = c.storeLastCandidate(ctx, r)
	}
	return submission, err
}

// submissionOf returns a submission that gets the base and the checks of a spec again.
func submissionOf(spec contracts.Spec) contracts.Submission {
	submission := contracts.Submission{
		Goal:      spec.Goal,
		Workspace: spec.Workspace,
		Hidden:    spec.Hidden,
		Patch:     spec.Patch,
		Sources:   spec.Sources,
		Input:     spec.Input,
		Push:      spec.Push,
		PR:        spec.PRBase != "",
		PRBase:    spec.PRBase,
		Options:   spec.Options,
	}
	submission.Domain = spec.Domain.ID
	if remote := spec.Workspace; remote.Git != "" {
		// The ref may have moved since, so the commit is named in its place.
		submission.Workspace = contracts.Workspace{Git: remote.Git, Ref: remote.Commit}
	}
	for _, check := range spec.Checks {
		if check.Acceptance {
			submission.Accept = append(submission.Accept, check.Command[len(check.Command)-1])
		}
	}
	// A spec forgets a model that had no duty. The address that was meant for it must not pass to another provider.
	if !callsAddress(spec, spec.Options.BaseURL) {
		submission.BaseURL = ""
	}
	return submission
}

// repeatable returns the options of a spec that this client can ask for again. A cluster sets
// its operator's own by itself, and would refuse the old ones if they had changed meanwhile.
func (c *Client) repeatable(stored contracts.Options) contracts.Options {
	if c.IsLocal() {
		return stored
	}
	clients, _ := option.Within(stored, contracts.Options{})
	return clients
}

// callsAddress reports whether any of a goal's models is served at an address.
func callsAddress(spec contracts.Spec, address string) bool {
	for _, chain := range spec.Models {
		if slices.ContainsFunc(chain, func(e contracts.Endpoint) bool { return e.BaseURL == address }) {
			return true
		}
	}
	return false
}

// storeLastCandidate stores the patch that leads from a goal's base to the candidate that its approval is of.
func (c *Client) storeLastCandidate(ctx context.Context, r contracts.Result) (contracts.Digest, error) {
	records, err := c.Records(ctx, r.ID)
	if err != nil {
		return "", err
	}
	candidate, found := journal.LastCandidate(records)
	if !found {
		return "", refuse("the log of goal %s has no candidate", r.ID)
	}
	patch, err := c.Snapshots.Between(ctx, *r.Workspace.Snapshot, candidate, r.Workspace.Prefix)
	if err != nil {
		return "", err
	}
	return c.Blobs.Put(ctx, patch)
}
