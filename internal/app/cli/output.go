package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// output is where a command prints, and in what form.
type output struct {
	out, err view.Screen
	// program is the name by which Pawl was run.
	program string
	json    bool
	// format is nil for text and for JSON.
	format report.Format
}

// addJSON gives a command the flag --json.
func (o *output) addJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON, and nothing else, on standard output")
}

// addFormats gives a command that prints a goal's result the flags --json and --format.
func (o *output) addFormats(cmd *cobra.Command) {
	o.addJSON(cmd)
	cmd.Flags().Func("format", "print the result in this `form`: text, json, markdown, sarif or junit", func(name string) error {
		name = strings.ToLower(name)
		o.json = o.json || name == "json"
		o.format = report.Formats()[name]
		if o.format == nil && name != "json" && name != "text" {
			return errors.New("it must be text, json, markdown, sarif or junit")
		}
		return nil
	})
}

func (o *output) printJSON(document any) error { return goals.WriteJSON(o.out, document) }

// printResult prints a result in the chosen form. The details are only for text.
// The other forms are for programs, so what a person can do with unfinished work then goes to standard error.
func (o *output) printResult(ctx context.Context, c *goals.Client, r contracts.Result, details view.Report) error {
	details.Program = o.program
	details.Stalled = c.Stalled(r)
	details.HasDraft = c.HasDraft(ctx, r)
	details.IsOnCluster = !c.IsLocal()
	switch {
	case o.json:
		o.err.Unfinished(r, details)
		return o.printJSON(r)
	case o.format != nil:
		o.err.Unfinished(r, details)
		return o.format(o.out, r)
	default:
		o.out.Result(r, details)
		return nil
	}
}

// notify prints a sentence on standard error, unless it is empty.
func (o *output) notify(sentence string) {
	if sentence != "" {
		fmt.Fprintln(o.err, sentence)
	}
}

func (o *output) log(level slog.Level) *slog.Logger {
	return telemetry.Logger(slog.NewTextHandler(o.err, &slog.HandlerOptions{Level: level}))
}
