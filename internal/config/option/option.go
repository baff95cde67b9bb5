// Package option holds the one table of the settings that a goal can choose.
//
// To add an option, give contracts.Options a field, and give Table a row:
//
//	{
//		Name:   "max-turns",
//		Help:   "the most model calls, a `number`",
//		Group:  Limits,
//		Value:  number[int]{at: func(o *Options) *int { return &o.MaxTurns }, standard: 200, most: 2000},
//		Client: MayTighten,
//	}
//
// All else follows from the row: the flag --max-turns, the variable PAWL_MAX_TURNS, the key max_turns,
// the default, the bounds, how settings are merged, what a client on a bus may ask for, the help, and
// the manual's page of options, which make docs writes. A test fails if a field has no row.
//
// The struct is in pkg/contracts/goal.go. Its Limits are the budgets that the planner counts against, and the planner's core reads them
// from its Terms. Put any other field in Options itself: the gate, the verifier and toolexec read those from the goal's Spec.Options.
package option

import (
	"reflect"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Options is the struct that the table describes.
type Options = contracts.Options

// Option is one row of the table.
type Option struct {
	// Name is the flag's, without its dashes.
	Name string
	// Help is a phrase for the command's help. A word in backquotes names the flag's value.
	Help string
	// More holds whole sentences that only the manual shows.
	More  string
	Group Group
	Value Value
	// Client says what a goal that comes over a bus may do with the option.
	Client Freedom
	// InWorkspace says that a workspace's pawl.toml may set it, within the same freedom.
	InWorkspace bool
	// Only is set for an option that means nothing to some goals, whose commands then leave it out of their help.
	Only Use
}

// Group is a heading under which options are shown.
type Group string

// The groups.
const (
	Checks Group = "What is checked"
	Access Group = "Waivers and access"
	Models Group = "Models"
	Agents Group = "Outside agents"
	Plans  Group = "Plans"
	Limits Group = "Limits"
)

// Groups returns the groups in the order in which they are shown.
func Groups() []Group { return []Group{Checks, Access, Models, Agents, Plans, Limits} }

// Freedom is how far someone who is not the operator may depart from the operator's setting.
type Freedom int

// The freedoms. The zero value is the strictest, so that a row which forgets to say is safe.
const (
	// OperatorOnly lets a client only repeat what the operator has set.
	OperatorOnly Freedom = iota
	// MayTighten lets a client lower a limit, or turn a switch on.
	MayTighten
	// MayChoose lets a client give any value.
	MayChoose
)

// Use is what a goal is for.
type Use int

// The uses.
const (
	AnyUse Use = iota
	// Working is to have fixers, a model or an agent make a change, as pawl run does.
	Working
	// Judging is to have the gate judge a change that is given, as pawl gate does.
	Judging
)

// Key returns the option's name in a TOML file, in a goal file and on the bus.
func (o Option) Key() string { return strings.ReplaceAll(o.Name, "-", "_") }

// Variable returns the option's name in the environment.
func (o Option) Variable() string { return "PAWL_" + strings.ToUpper(o.Key()) }

// AppliesTo reports whether the option means anything to a goal with some use.
func (o Option) AppliesTo(use Use) bool { return o.Only == AnyUse || use == AnyUse || o.Only == use }

// IsSwitch reports whether the option's flag needs no value.
func (o Option) IsSwitch() bool {
	_, is := o.Value.(toggle)
	return is
}

// Set takes the text of a flag or a variable. For a list, each call adds an entry.
func (o Option) Set(into *Options, text string) error { return o.Value.parse(into, o.Key(), text) }

// Default returns the value that a goal gets if nothing sets the option, as a user would write it. It is "" for none.
func (o Option) Default() string { return o.Value.showDefault() }

// FileType returns the Go type into which the option's key in a TOML file is decoded.
func (o Option) FileType() reflect.Type { return o.Value.fileType() }

// SetFromFile takes a value of the FileType, which is nil if the file lacks the key.
func (o Option) SetFromFile(into *Options, decoded reflect.Value) error {
	if decoded.IsNil() {
		return nil
	}
	return o.named(o.Value.take(into, decoded.Interface()))
}

// Value is the type of an option, and the field that holds it. There is one kind for each type, in values.go.
type Value interface {
	parse(into *Options, key, text string) error
	fileType() reflect.Type
	// take sets the field from a value of the fileType that is not nil.
	take(into *Options, decoded any) error
	// check returns an error if the field holds a value that it cannot have.
	check(o Options) error
	setDefault(into *Options)
	showDefault() string
	// merge completes the field in upper from that in lower.
	merge(upper *Options, lower Options, key string)
	// excess says how the field in asked goes beyond a freedom, and returns "" if it does not.
	excess(asked, operator Options, key string, freedom Freedom) string
	unset(into *Options)
}
