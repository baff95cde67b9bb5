package domain

import (
	"context"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Toolchain is a set of programs that checks need.
type Toolchain struct {
	ID string
	// Locate finds the programs for a project, or says how to install them. It runs
	// outside the sandbox, so it must run nothing that the workspace chose.
	Locate func(context.Context, Project) (Installation, error)
	// Registries holds the hosts of the ecosystem's public registries, which its Setup commands may call.
	Registries []string
	// Warm fills the cache from an empty tree. It runs once for each version,
	// and every workspace's cache starts as a copy. Optional.
	Warm func(context.Context, Site) error
}

// Project is a folder of a tree, and the folders that Pawl keeps for its toolchain.
// The zero value asks only whether the toolchain is there.
type Project struct {
	Dir   string
	Files Files
	// Base is the goal's base. Unlike Files, it owes nothing to a candidate.
	Base Files
	// Recipe is what pawl.toml says of the project. It is the zero value if that is nothing.
	Recipe contracts.Recipe
	// Root is the path at which commands see the tree.
	Root string
	// Cache is writable, and is shared by one workspace's checks, or by its drafts.
	// Scratch is too, but goes with one checkout: it is for tools that trust modification times.
	Cache, Scratch string
	// Store is shared by all workspaces, and only Setup commands can write to it.
	Store string
	// Private is a store of this workspace's own. Setup commands can write to it even if they
	// run code, so a command that has credentials must run nothing that is in it.
	Private string
	// Origin is the user's own workspace, if that is on this machine.
	Origin string
	// Borrow returns a folder that the user installed in Origin, if it is there
	// and neither the base, the tree nor the user's index tracks any of it.
	Borrow func(dir string) (Loan, bool)
}

// Loan is a folder of the user's that commands may read.
type Loan struct {
	// Path is where it is, and View where commands see it.
	Path, View string
}

// Installation is a toolchain as found on this machine, and the steps that get a project ready
// for its checks. They run in this order: Setup, Install, Attach, Build. Only Setup may use the network.
//
// What Install and Build write into the checkout is there for the checks and for a model's
// commands, and stays out of every patch. Pawl puts it aside when the checkout moves to another
// tree, and brings it back in place of running the step again. If a command changes one of those
// files, the step does run again. So a step must leave nothing that matters outside the checkout.
type Installation struct {
	// Version changes whenever the same check could give other evidence.
	Version string
	// Path is put before the system's PATH.
	Path []string
	// Grant is given to all commands, and SetupGrant to Setup commands as well.
	Grant, SetupGrant Grant
	// Mirrors holds the URLs or hosts that the operator's own settings name, apart from those in SetupGrant's variables.
	// BaseAddresses returns those that the base's manifests name, and is optional. Setup commands may call both, and the
	// toolchain's Registries. They can reach nothing else, so a candidate's manifests must have no say in either.
	Mirrors       []string
	BaseAddresses func() []string
	// Needs changes whenever Setup or Install could give another result.
	// Projects with the same Needs share one Setup, one Install and one Build.
	Needs string
	// Setup fetches the project's dependencies into the stores. In each workspace it runs once
	// for each value of Needs, in a checkout of its own that is then dropped. Optional.
	Setup func(context.Context, Site) error
	// SetupInBase gives Setup a checkout of the base, for tools that run the project's code as they fetch.
	SetupInBase bool
	// Install puts the dependencies into a checkout. It may run their install scripts, but
	// none of the project's own code, because other trees with the same Needs get its result.
	// Its changes to the tree's own files are dropped. Optional.
	Install func(context.Context, Site) error
	// Attach links things into a checkout, under names that are Litter. It runs before every check. Optional.
	Attach func(Site) error
	// Build runs the project's own build, once for each tree. It returns Unbuilt if
	// the tree does not build. It should leave the files that Install made as they are. Optional.
	Build func(context.Context, Site) error
	// BuiltFrom, if set, changes whenever Build could give another result. Trees that agree on it share one build.
	BuiltFrom string
	// Generated lists the files that commands make, and that a draft keeps only if it had them.
	Generated []string
}

// Grant is what a sandboxed command gets from outside.
type Grant struct {
	Env      []string
	ReadOnly []string
	Loans    []Loan
}

// Dependency is a package to add, change or remove. An empty version is the latest.
type Dependency struct {
	Name, Version string
	Remove        bool
}

// Server is a command that speaks the Language Server Protocol on its standard input and output.
type Server struct {
	Argv []string
	// ReadOnly is what it needs beside the toolchains.
	ReadOnly []string
	// Language is the protocol's id for the file's language.
	Language string
}
