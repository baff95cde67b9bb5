package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	// MaxGoal is the longest goal, in characters.
	MaxGoal = 20_000
	// A path is repeated in the result, which must fit in one message.
	maxPath   = 4096
	maxAccept = 32
)

// CheckGoal refuses a goal's text if it is empty or too long.
func CheckGoal(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New(`goal: it is empty. Say what should be done, as in "make the tests pass"`)
	}
	if n := utf8.RuneCountInString(text); n > MaxGoal {
		return fmt.Errorf("goal: it has %d characters, and the limit is %d. Put the details in a file of the workspace", n, MaxGoal)
	}
	return nil
}

func (s *Service) validate(ctx context.Context, submission contracts.Submission) error {
	if err := errors.Join(CheckGoal(submission.Goal), config.Validate(submission.Options)); err != nil {
		return invalid(err)
	}
	switch {
	case submission.Batch != "" && !contracts.ValidID(submission.Batch):
		return invalid(errors.New("batch: it must be 1 to 64 letters, digits, - or _"))
	case submission.ID != "" && !contracts.ValidID(submission.ID):
		return invalid(errors.New("id: it must be 1 to 64 letters, digits, - or _"))
	case len(submission.Accept) > maxAccept || slices.ContainsFunc(submission.Accept, badCommand):
		return invalid(fmt.Errorf("accept: give at most %d shell commands, none of them empty or over %d bytes", maxAccept, maxPath))
	case len(submission.PlanFile) > contracts.MaxPlanBytes:
		return invalid(fmt.Errorf("plan_file: it is over the limit of %d KiB", contracts.MaxPlanBytes>>10))
	}
	if err := invalid(s.checkWorkspace(ctx, submission)); err != nil {
		return err
	}
	if submission.Hidden != nil {
		if tree, err := s.Store.LoadHeldOut(ctx, *submission.Hidden); err != nil || len(tree.Entries) == 0 {
			return invalid(errors.Join(errors.New("hidden: it holds no file. Name a folder of tests, laid out like the workspace"), err))
		}
	}
	if submission.Patch != "" {
		if has, err := s.Blobs.Has(ctx, submission.Patch); err != nil {
			return err
		} else if !has {
			return invalid(errors.New("patch: it is not in the blob store"))
		}
	}
	return s.permit(submission.Options)
}

func (s *Service) checkWorkspace(ctx context.Context, submission contracts.Submission) error {
	switch w := submission.Workspace; {
	case submission.Push != "" && w.Git == "":
		return errors.New("push: it needs a workspace with a git URL")
	case !s.NeedsWorkspace(submission):
		return nil
	case w.Git != "":
		return s.checkRemote(ctx, submission)
	case w.Snapshot == nil:
		return errors.New(`workspace: give a git URL, as in {"git": "https://git.example.com/shop.git"}. No service reads a path: to send a folder, use pawl run or pawl submit`)
	case len(w.Path)+len(w.Prefix)+len(w.Ref)+len(w.Commit)+len(w.Tag)+len(w.Start)+len(submission.Model) > maxPath || len(w.Snapshot.Packs) != 1:
		return errors.New("workspace: it must have one pack, and names of an ordinary length")
	case len(w.MissingSubmodules()) > contracts.MaxMissingSubmodules || len(strings.Join(w.MissingSubmodules(), "")) > 2*maxPath:
		return errors.New("workspace: it lists too many submodules")
	case w.Withheld != nil && (len(w.Withheld.Files) > contracts.MaxWithheld || len(strings.Join(w.Withheld.Files, "")) > 2*maxPath):
		return errors.New("workspace: it lists too many files as withheld")
	default:
		return nil
	}
}

func badCommand(command string) bool {
	return strings.TrimSpace(command) == "" || len(command) > maxPath || strings.Contains(command, "\x00")
}

// permit keeps a client from loosening what the operator set, and from sending
// the operator's key or the workspace's code somewhere else.
func (s *Service) permit(asked contracts.Options) error {
	operator := config.Over(s.Operator.Options, config.Defaults())
	_, looser := config.Within(asked.Limits, operator.Limits)
	switch {
	case s.Trusting:
		return nil
	case len(looser) > 0:
		return invalid(errors.New(strings.Join(looser, "; ")))
	case asked.BaseURL != "" && asked.BaseURL != operator.BaseURL:
		return invalid(errors.New("base_url: only the operator may set it, where the detector runs"))
	case asked.Sandbox != "" && !strings.EqualFold(asked.Sandbox, operator.Sandbox):
		return invalid(errors.New("sandbox: only the operator may set it, where the detector runs"))
	case (asked.Agent != "" && asked.Agent != operator.Agent) || !among(asked.AgentEnv, operator.AgentEnv) || !among(asked.AgentPath, operator.AgentPath):
		return invalid(errors.New("agent: only the operator may set it and what it is granted, where the detector runs"))
	case !among(asked.AllowHost, operator.AllowHost):
		return invalid(errors.New("allow_host: only the operator may add one, where the detector runs"))
	case asked.Bundle != "" && asked.Bundle != operator.Bundle:
		return invalid(errors.New("bundle: only the operator may set it, where the detector runs"))
	case asked.Config != "" && asked.Config != operator.Config:
		return invalid(errors.New("config: only the operator may set it, where the detector runs"))
	case named(operator.AdjudicateModel) && (cmp.Or(asked.AdjudicateModel, operator.AdjudicateModel) != operator.AdjudicateModel || !among(asked.FallbackModels, operator.FallbackModels)):
		return invalid(errors.New("adjudicate_model: the operator has set it, and the models that it falls back to"))
	default:
		return nil
	}
}

func among(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}
