package domain

import (
	"context"
	"io"
	"os"
	"time"
)

// Site is a tree that is checked out for one piece of work.
type Site struct {
	// Files is the tree. No path and no link leads out of it.
	Files *os.Root
	// Root is the path at which commands see the tree.
	Root string
	// Run runs a command in the sandbox. A command that fails is not an error.
	// One that hits a limit returns its output so far and an Interruption.
	Run func(context.Context, Command) (Output, error)
}

// Command is a program to run at a Site.
type Command struct {
	Argv []string
	// Dir is relative to the tree.
	Dir string
	// Env is added to that of the toolchains.
	Env []string
	// Setup grants the network and lets the command write to the toolchains'
	// stores. It is only for commands that run none of the workspace's code.
	Setup bool
	// Timeout, if set, shortens the goal's limit for one command.
	Timeout time.Duration
	// Stdout, if set, gets all of the standard output in place of Output.Stdout.
	Stdout io.Writer
}

// Output is what a command printed, cut to its head and tail if that was much.
type Output struct {
	ExitCode       int
	Stdout, Stderr string
}

// Interruption is a command's timeout, or its breach of another limit. It is
// the tree's failure, not the environment's.
type Interruption string

func (i Interruption) Error() string { return string(i) }

// Unresolved says that a tree asks for dependencies that do not exist. A
// download that merely failed is an ordinary error.
type Unresolved string

func (u Unresolved) Error() string { return string(u) }

// Toolchain is a set of programs that checks need.
type Toolchain struct {
	ID string
	// Locate finds the programs on this machine, or says how to install them.
	Locate func(context.Context, Dirs) (Installation, error)
	// IsManifest says whether a file decides what Setup fetches. Optional.
	IsManifest func(path string) bool
	// Setup fetches a project's dependencies into the store. It runs once for
	// each state of the manifests, and its changes to the tree are dropped. Optional.
	Setup func(ctx context.Context, site Site, dir string) error
	// Warm fills the cache from an empty tree. It runs once for each version,
	// and every workspace's cache starts as a copy. Optional.
	Warm func(context.Context, Site) error
}

// Dirs are the folders that Pawl keeps for a toolchain.
type Dirs struct {
	// Cache is writable. Each workspace has one for its drafts and one for its checks.
	Cache string
	// Store is shared, and only Setup commands can write to it.
	Store string
}

// Installation is a toolchain as found on this machine.
type Installation struct {
	// Version changes whenever the same check could give other evidence.
	Version string
	// Path is put before the system's PATH.
	Path []string
	// Grant is given to all commands, and SetupGrant to Setup commands as well.
	Grant, SetupGrant Grant
}

// Grant is what a sandboxed command gets from outside.
type Grant struct {
	Env      []string
	ReadOnly []string
}
