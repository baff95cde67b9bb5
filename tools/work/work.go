// Package work is the family of tools that run things, and that reach the rest of Pawl.
package work

import "github.com/pawl-dev/pawl/pkg/tool"

// Tools returns the family.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New(tool.Entry{
			Name: "run", Effect: tool.Writes, Risk: tool.Low, Core: true,
			Description: "Run a command in a new shell at the top of the draft: bash, if the machine has it. " +
				"It has no network and no terminal, and what it starts ends with it. Changes to files are kept. " +
				"So are /tmp, the home and ignored files, which stay out of your patch, " +
				"but what the project's install and build made is put back as it was. " +
				"Git has the base as its one commit: status, diff, log and stash work, and no commit or branch is kept.",
		}, run),
		tool.New(tool.Entry{
			Name: "tool_search", Effect: tool.Reads, Risk: tool.Low, Core: true,
			Description: "Find more tools: for diffs, moving files, checks, dependencies, code navigation, databases, asking the user, and others.",
		}, search),
		tool.New(tool.Entry{
			Name: "run_check", Effect: tool.Reads, Risk: tool.Low,
			Description: "Run one of the project's checks or tests on the draft, without submitting it.",
		}, runCheck),
		tool.New(tool.Entry{
			Name: "change_dependency", Effect: tool.Writes, Risk: tool.Low,
			Description: "Add, upgrade or remove one of a project's dependencies: a package, module or crate.",
		}, changeDependency),
		tool.New(tool.Entry{
			Name: "read_output", Effect: tool.Reads, Risk: tool.Low,
			Description: "Read the stored output of an earlier call that was too long to show.",
		}, readOutput),
		tool.New(tool.Entry{
			Name: "ask_user", Effect: tool.Reads, Risk: tool.Low,
			Description: "Ask the user a question. Work stops until they answer, which may take hours, so ask only what you cannot find out.",
		}, ask),
	}
}
