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
	// Paths lists the tree's files as it was checked out, in order.
	Paths []string
	// Project returns a project as its toolchain's Locate was given it. Before the site's
	// first command, and for a project that the site does not have, it returns the zero value.
	Project func(toolchain, dir string) Project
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
	// Setup marks a command of the fetch phase. It can reach the toolchain's registries, gets the operator's
	// credentials, and may write to the toolchains' stores. So it must run no program,
	// interpreter or plug-in that came with a tree or with a package.
	Setup bool
	// RunsCode marks a Setup command that cannot fetch without running such code. That code
	// must be the base's or a registry's, and never a candidate's. The command gets
	// no credentials, and of the stores it may write only to Project.Private.
	RunsCode bool
	// Fills, if set, names the only folders of the stores that a Setup command may write to. They must exist.
	// It is for a downloader that writes wherever the tree's manifests tell it to.
	Fills []string
	// Sidecars starts the workspace's sidecars first. It is for commands that run tests.
	Sidecars bool
	// Scratch gives the command the /tmp, the home and the ignored files that the same model's earlier commands left, and keeps
	// them for its next. It is for one command in a tool's call. Any other command starts with none of them.
	Scratch bool
	// Timeout, if set, shortens the goal's limit for one command.
	Timeout time.Duration
	// ReadOnly names more paths that the command may read. The workspace must have no say in them.
	ReadOnly []string
	// Stdin is empty unless it is set.
	Stdin io.Reader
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

// Unbuilt says that the project's own build fails on a tree, in the build's own words.
// It is the tree's failure, and not the environment's.
type Unbuilt string

func (u Unbuilt) Error() string { return string(u) }
