package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// optionFlags are a command's flags that choose a goal's settings. They come from the table in package option.
type optionFlags struct {
	chosen contracts.Options
	// given holds the names of those that were on the command line.
	given map[string]bool
}

// addOptions gives a command every option. Those that mean nothing for its use are taken all the same, and left out of its help.
func addOptions(cmd *cobra.Command, use option.Use) *optionFlags {
	o := &optionFlags{given: map[string]bool{}}
	for _, row := range option.Table {
		o.add(cmd, row).Hidden = !row.AppliesTo(use)
	}
	return o
}

// addSomeOptions gives a command only the named options as flags. The others still have their variables.
func addSomeOptions(cmd *cobra.Command, names ...string) *optionFlags {
	o := &optionFlags{given: map[string]bool{}}
	for _, row := range option.Table {
		if slices.Contains(names, row.Name) {
			o.add(cmd, row)
		}
	}
	return o
}

func (o *optionFlags) add(cmd *cobra.Command, row option.Option) *pflag.Flag {
	help := row.Help
	if row.Default() != "" {
		help += " (default " + row.Default() + ")"
	}
	set := func(text string) error {
		o.given[row.Name] = true
		return row.Set(&o.chosen, text)
	}
	if row.IsSwitch() {
		cmd.Flags().BoolFunc(row.Name, help, set)
	} else {
		cmd.Flags().Func(row.Name, help, set)
	}
	putInGroup(cmd, string(row.Group), row.Name)
	return cmd.Flags().Lookup(row.Name)
}

// read returns the flags, and the variables of those that were not given.
func (o *optionFlags) read() (contracts.Options, error) {
	chosen := o.chosen
	var faults []error
	for _, row := range option.Table {
		value := os.Getenv(row.Variable())
		if value == "" || o.given[row.Name] {
			continue
		}
		if err := row.Set(&chosen, value); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", row.Variable(), err))
		}
	}
	if len(faults) > 0 {
		return chosen, goals.Mistaken(errors.Join(faults...))
	}
	return chosen, goals.Mistaken(option.Validate(chosen))
}
