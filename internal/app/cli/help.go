package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl-dev/pawl/internal/config/option"
)

const (
	// groupKey is the annotation that holds the heading under which a flag is shown.
	groupKey = "group"
	// ownGroup has the flags with no such annotation, and comes first.
	ownGroup    = "Flags"
	resultGroup = "The result"
)

func putInGroup(cmd *cobra.Command, heading string, flags ...string) {
	for _, name := range flags {
		cmd.Flags().Lookup(name).Annotations = map[string][]string{groupKey: {heading}}
	}
}

// showFlagsInGroups changes the help of a command and of all those under it.
func showFlagsInGroups(root *cobra.Command) {
	cobra.AddTemplateFunc("inGroups", inGroups)
	const plainList = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), plainList, "{{inGroups .LocalFlags}}", 1))
}

// inGroups lists some flags under their headings. Each group keeps the order in which its flags were added.
func inGroups(flags *pflag.FlagSet) string {
	headings := []string{ownGroup, resultGroup}
	for _, group := range option.Groups() {
		headings = append(headings, string(group))
	}
	var sections []string
	for _, heading := range headings {
		members := pflag.NewFlagSet(heading, pflag.ContinueOnError)
		members.SortFlags = false
		flags.VisitAll(func(flag *pflag.Flag) {
			if groupOf(flag) == heading {
				members.AddFlag(flag)
			}
		})
		if members.HasAvailableFlags() {
			sections = append(sections, heading+":\n"+strings.TrimRight(members.FlagUsages(), "\n"))
		}
	}
	return strings.Join(sections, "\n\n")
}

func groupOf(flag *pflag.Flag) string {
	if group := flag.Annotations[groupKey]; len(group) > 0 {
		return group[0]
	}
	return ownGroup
}
