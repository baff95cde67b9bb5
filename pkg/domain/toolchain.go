package domain

import "context"

// Toolchain is a set of programs that checks need.
type Toolchain struct {
	ID string
	// Locate finds the programs for a project, or says how to install them. It runs
	// outside the sandbox, so it must run nothing that the workspace chose.
	Locate func(context.Context, Project) (Installation, error)
	// Warm fills the cache from an empty tree. It runs once for each version,
	// and every workspace's cache starts as a copy. Optional.
	Warm func(context.Context, Site) error
}

// Project is a folder of a tree, and the folders that Pawl keeps for its toolchain.
// The zero value asks only whether the toolchain is there.
type Project struct {
	Dir   string
	Files Files
	// Root is the path at which commands see the tree.
	Root string
	// Cache is writable, and is shared by one workspace's checks, or by its drafts.
	// Scratch is too, but goes with one checkout: it is for tools that trust modification times.
	Cache, Scratch string
	// Store is shared by all workspaces, and only Setup commands can write to it.
	Store string
	// Origin is the user's own workspace, if that is on this machine.
	Origin string
	// Borrow returns a folder that the user installed in Origin, if it is there and is no part of the tree.
	Borrow func(dir string) (Loan, bool)
}

// Loan is a folder of the user's that commands may read.
type Loan struct {
	// Path is where it is, and View where commands see it.
	Path, View string
}

// Installation is a toolchain as found on this machine.
type Installation struct {
	// Version changes whenever the same check could give other evidence.
	Version string
	// Path is put before the system's PATH.
	Path []string
	// Grant is given to all commands, and SetupGrant to Setup commands as well.
	Grant, SetupGrant Grant
	// Setup fetches the project's dependencies into the store. It runs once for
	// each value of Needs, and its changes to the tree are dropped. Optional.
	Setup func(context.Context, Site) error
	Needs string
	// Attach links the dependencies into a checkout, under names that are Litter. Optional.
	Attach func(Site) error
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
