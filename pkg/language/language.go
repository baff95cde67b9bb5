// Package language is the contract between the coding domain and a programming language, with the helpers that most languages need.
//
// A plug-in is a [Language]: a struct of functions that say which projects a tree has, how to run their checks, and which
// files are tests. It never judges a change. It reports what the language's own tools say about one tree, and the gate does the rest.
//
// # Adding a language
//
// Make a package, such as domains/coding/zig, with a function that returns a [Language]. The example in this package is a
// whole plug-in in one page, and domains/coding/maven is a real one with a single check.
//
//  1. Name it. Toolchain.ID is what --language takes. Set Extensions and Manifests, and list under Litter what its tools leave about.
//
//  2. Find its programs in Toolchain.Locate. Return the folders that the sandbox must show, and a Version that changes whenever
//     a check could give another report. Checks have no network, so dependencies are downloaded in the installation's Setup.
//     [domain.Installation] explains the phases, and [Fetched] tells a failed download from a dependency that does not exist.
//
//  3. Choose the checks in Checks, from the tree's text alone. [Projects] finds the folders that have a manifest, and
//     [Automation] says what their CI runs. Call the sensor that compiles "build", and the one that runs tests "test".
//
//  4. Run one check in Measure, and turn its output into a report. A [Reading] collects one. Report each finding, each test, and each
//     unit that an earlier fault kept from being checked. What is wrong with the tree is a finding, and what is wrong with the machine
//     is an error. Call Explain last, so that a command which failed in a way that you did not foresee cannot pass.
//
//  5. Heed the [contracts.Scope] that Measure is given. Units, Except and Tests only save time, since more may run than they
//     ask for, and Shard is set only for a check that is Divisible.
//     Plant matters: add a test that must fail, with a name from [sense.NewPlant], and call
//     Mark afterwards. Without that, the gate cannot notice a change that rigs the runner. If the project's own test command would
//     succeed in spite of that test, set the report's Swallowed. Cover may be left out, and then a result gives no coverage.
//
//  6. Say what belongs to the tests, so that a change cannot pass by weakening them. IsTest is for files that are all tests. If tests
//     also live in source files, add InlineTests, as Rust does. Add Settings if a runner has a file of settings, and Suppression if
//     a comment can hide a finding.
//
//  7. List the names that a file declares in Declarations, so that the gate can follow a rename and miss a deleted test.
//     A [Dialect] does that, and Review too, from four regular expressions. Add a Grammar, so that a test may be
//     reshaped or follow an interface with no approval, and [Idioms], so that code which games a test is doubted.
//
//  8. Pass the plug-in to coding.New, in domains/stock or in a custom build. A required member that is missing is named at start-up.
//
//  9. Test it by giving domaintest.Run the domain that coding.New returns, with one workspace that is broken and the same one mended.
//
// The other members are optional, and can come later. A language that ships with Pawl also needs its toolchain in .ci/run and in
// deploy/Dockerfile. If its projects often hold parts in C or Java, add its extension to hostSources in claim.go.
package language

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// The classes of residual that a language may report.
const (
	Syntax             = "syntax"
	Type               = "type"
	Build              = "build"
	InterfaceMismatch  = "interface_mismatch"
	ImportGraph        = "import_graph"
	SymbolMismatch     = "symbol_mismatch"
	OwnershipViolation = "ownership_violation"
	Dependency         = "dependency"
	Manifest           = "manifest"
	Lint               = "lint"
	Format             = "format"
	TestFailure        = "test_failure"
	Runtime            = "runtime"
	ToolFailure        = "tool_failure"
)

// Language is a plugin of the coding domain. Members that are not marked optional are required.
type Language struct {
	// Toolchain finds the language's programs. Its ID is the language's name.
	Toolchain domain.Toolchain
	// Aliases are its other names, in lower case. Optional.
	Aliases []string
	// Extensions, with their dots, are those of its source files.
	Extensions []string
	// Manifests are globs of the names of the files that describe a project or lock its dependencies.
	Manifests []string
	// Litter holds gitignore patterns for what its tools leave about, such as caches. Optional.
	Litter []string

	// Checks returns the stock checks of each project in a tree. The domain fills in Toolchain, and puts Dir before ID.
	// A workspace cannot make a check advisory if its sensor is called "build" or "test".
	Checks func(domain.Files) []contracts.Check
	// Configure returns the checks of the project in the recipe's folder, made to follow the recipe.
	// It returns an error for a member that means nothing in this language. The recipe's
	// Setup and Build need no handling here, since Pawl runs them itself. Optional.
	Configure func(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error)
	// Reach returns checks for the changed or deleted files that the language's given checks leave out, such as
	// those behind a feature or for another platform. They run on the base too, and a test that several
	// checks run keeps one id. The domain fills them in as it does for Checks, and marks them as Reaching. Optional.
	Reach func(base, candidate domain.Files, checks []contracts.Check, changed []string) []contracts.Check
	// Apart returns the units of a Separable check whose results cannot depend on the changed files.
	// A patch's base is spared them, so it must leave out any unit about which there is a doubt. Optional.
	Apart func(base domain.Files, check contracts.Check, changed []string) []string
	// Scaffold maps the paths of a new project's files to their contents. Optional.
	Scaffold map[string]string
	// Measure runs one of the language's checks, as domain.Suite.Measure describes.
	Measure func(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error)
	// Repeater builds some tests once so that they can run many times, as domain.Suite.Repeater describes. Optional.
	Repeater func(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (domain.Repeat, error)
	// RanNoTest says whether some output is that of one of the language's test runners, which ran nothing. Optional.
	RanNoTest func(output string) bool
	// ByHand returns what a programmer would type to run a check, as domain.Suite.ByHand describes. Optional.
	ByHand func(contracts.Check) string

	// IsTest says whether a source file is all tests.
	IsTest func(path string) bool
	// Settings is given two versions of a file. If the file configures the language's tools, it returns into with the settings
	// of from, and true. For a file that is nothing but settings, that is simply from. A version that does not exist is nil. Optional.
	Settings func(path string, into, from []byte) ([]byte, bool)
	// SettingsFrom is used in place of Settings where the whole tree that from belongs to is at hand. Optional.
	SettingsFrom func(tree domain.Files, path string, into, from []byte) ([]byte, bool)
	// InlineTests returns the source file into, with the tests of its version from in place of its own. From may be nil. Optional.
	InlineTests func(into, from []byte) []byte
	// Suppression matches what hides a finding from a check. Deleting a match leaves valid code. Optional.
	Suppression *regexp.Regexp

	// Grammar lets the gate read the language's code: to tell what a change did to a test, and to plant
	// faults. Without it, an edit of a test whose original does not pass always needs approval. Optional.
	Grammar *syntax.Grammar
	// Idioms lets the gate doubt code that looks like a way around the checks. It needs a Grammar. Optional.
	Idioms Idioms
	// Declarations lists the names that a source file declares.
	Declarations func(content []byte) []string
	// Review sets Cosmetic and Reimported for two versions of a source file. Optional.
	Review func(before, after []byte) contracts.Review
	// Dependencies maps the packages that a manifest asks for to their versions. It is given other languages' manifests too. Optional.
	Dependencies func(path string, content []byte) map[string]string

	// Fix runs the language's safe fixers on one project's targets, and names those that changed something. Fixers builds one. Optional.
	Fix func(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) ([]string, error)
	// Depend changes one of a project's dependencies. Optional.
	Depend func(ctx context.Context, site domain.Site, dir string, change domain.Dependency) error
	// Server returns the language server for a source file, or says why there is none. Optional.
	Server func(ctx context.Context, path string) (domain.Server, error)
	// Direct tells a model what to do about a residual. With "", the domain's direction for the residual's class is used. Optional.
	Direct func(contracts.Residual) string
}

// Name returns what --language calls the language.
func (l Language) Name() string { return l.Toolchain.ID }

// Validate returns an error that names each member that is missing.
func (l Language) Validate() error {
	var faults []error
	need := func(present bool, member string) {
		if !present {
			faults = append(faults, fmt.Errorf("language %q: %s is required", l.Name(), member))
		}
	}
	need(len(l.Extensions) > 0, "Extensions")
	need(len(l.Manifests) > 0, "Manifests")
	need(l.Checks != nil, "Checks")
	need(l.Measure != nil, "Measure")
	need(l.IsTest != nil, "IsTest")
	need(l.Declarations != nil, "Declarations")
	return errors.Join(faults...)
}
