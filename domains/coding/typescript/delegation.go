package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// scriptCall is a call to one script of one package.
type scriptCall struct {
	project project
	name    string
	// args are added to the script's text, as they were written.
	args []string
	// bare says that the pre and post scripts do not run.
	bare bool
}

// scriptCalls returns the scripts that a command runs. It reports false for any other command, and for
// one with a flag that it does not know. Such a command runs as it is, through the project's own tool.
func (p project) scriptCalls(words, written []string) ([]scriptCall, bool) {
	switch words[0] {
	case "run-s", "run-p", "npm-run-all", "npm-run-all2":
		return p.runAll(words[1:])
	case "npm", "pnpm", "yarn", "turbo", "lerna", "nx":
		request, understood := parseRequest(words, written)
		if !understood {
			return nil, false
		}
		return p.answer(request)
	case "node":
		if len(words) == 3 && words[1] == "--run" && p.Scripts[words[2]] != "" {
			return []scriptCall{{project: p, name: words[2], bare: true}}, true
		}
	}
	return nil, false
}

// These flags change only what a tool prints, or what it does after a failure, or how much it runs at once.
var harmlessFlag = regexp.MustCompile(`^-[splcntviA]+$|^--(silent|quiet|verbose|if-present|stream|parallel|serial|sequential|no-bail|all|` +
	`aggregate-output|continue(-on-error)?|print-(label|name)|topological(-dev)?|interlaced|(workspace-)?concurrency=\d+|force|no-cache)$`)

func (p project) runAll(words []string) (calls []scriptCall, understood bool) {
	for _, word := range words {
		if harmlessFlag.MatchString(word) {
			continue
		}
		pattern, args, _ := strings.Cut(word, " ")
		if strings.HasPrefix(word, "-") || strings.Contains(args, "{") {
			return nil, false
		}
		before := len(calls)
		for _, name := range p.scriptNames() {
			// In these patterns a colon is what a slash is in a path.
			if doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/")) {
				calls = append(calls, scriptCall{project: p, name: name, args: strings.Fields(strings.TrimPrefix(args, "-- "))})
			}
		}
		if len(calls) == before && !strings.Contains(pattern, "*") {
			return nil, false
		}
	}
	return calls, true
}

// request is what a package manager, or a workspace's task runner, is asked to run.
type request struct {
	tool    string
	scripts []string
	args    []string
	// everywhere says that all the members of the workspace are meant, or those that the filters name.
	everywhere bool
	filters    []string
	dir        string
	// run says that the scripts follow a word such as "run", and so are not the tool's own commands.
	run bool
}

func (r request) ofTaskRunner() bool { return !slices.Contains(managers, r.tool) }

func parseRequest(words, written []string) (request, bool) {
	r := request{tool: words[0]}
	r.everywhere = r.ofTaskRunner()
	for i := 1; i < len(words); i++ {
		word := words[i]
		if word == "--" {
			r.args = append(r.args, written[i+1:]...)
			break
		}
		// What follows the script's name is the script's, except that npm takes its own flags from anywhere.
		if len(r.scripts) > 0 && !r.ofTaskRunner() && (r.tool != "npm" || !strings.HasPrefix(word, "-")) {
			r.args = append(r.args, written[i])
			continue
		}
		flag, value, hasValue := strings.Cut(word, "=")
		if r.takesValue(flag) && !hasValue && i+1 < len(words) {
			i++
			value = words[i]
		}
		understood := r.take(word, flag, value)
		if !understood {
			return r, false
		}
	}
	return r, len(r.scripts) > 0
}

func (r request) selects(flag string) bool {
	return slices.Contains([]string{"--workspace", "--filter", "-F", "--scope"}, flag) ||
		(r.tool == "npm" && flag == "-w") || (r.tool == "yarn" && flag == "workspace")
}

var folderFlags = []string{"--prefix", "-C", "--dir", "--cwd"}

func (r request) takesValue(flag string) bool {
	return r.selects(flag) || slices.Contains(folderFlags, flag)
}

// take adds one word to the request, and reports whether it could.
func (r *request) take(word, flag, value string) bool {
	switch {
	case r.selects(flag):
		r.everywhere = true
		r.filters = append(r.filters, value)
	case slices.Contains(folderFlags, flag):
		r.dir = value
	case slices.Contains([]string{"--workspaces", "-ws", "--ws", "-r", "--recursive", "workspaces", "foreach"}, word):
		r.everywhere = true
	case slices.Contains([]string{"run", "run-script", "run-many"}, word):
		r.run = true
	case r.tool == "nx" && (flag == "--target" || flag == "--targets"):
		r.scripts = append(r.scripts, strings.FieldsFunc(value, func(c rune) bool { return c == ',' })...)
	case harmlessFlag.MatchString(word):
	case strings.HasPrefix(word, "-"):
		return false
	case word == "t" && !r.run:
		r.scripts = append(r.scripts, "test")
	case r.run || word == "test" || (r.tool != "npm" && !slices.Contains([]string{"install", "exec", "audit", "pack", "publish"}, word)):
		r.scripts = append(r.scripts, word)
	default:
		return false
	}
	return true
}

// answer returns the scripts that a request comes to, in the order in which they would run.
func (p project) answer(r request) (calls []scriptCall, understood bool) {
	if r.dir != "" {
		p = readProject(p.files, path.Join(p.dir, r.dir))
	}
	// These mean exclusions, a package's dependencies, or what has changed in git.
	isElaborate := func(filter string) bool { return strings.ContainsAny(filter, "![^") || strings.Contains(filter, "...") }
	if slices.ContainsFunc(r.filters, isElaborate) {
		return nil, false
	}
	targets := []project{p}
	if r.everywhere {
		targets = slices.DeleteFunc(p.members(), func(member project) bool { return !p.selected(member, r.filters) })
	}
	for _, script := range r.scripts {
		for _, target := range targets {
			for _, name := range target.scriptsNamed(script) {
				calls = append(calls, scriptCall{project: target, name: name, args: r.args})
			}
		}
	}
	return calls, len(calls) > 0
}

func (p project) selected(member project, filters []string) bool {
	return len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool {
		folder := path.Join(p.dir, filter)
		return filter == "*" || filter == path.Base(member.Name) || doublestar.MatchUnvalidated(filter, member.Name) ||
			doublestar.MatchUnvalidated(folder, member.dir) || folder == path.Dir(member.dir)
	})
}

// scriptsNamed returns the scripts that a name stands for. Pnpm takes one between slashes for a regular expression.
func (p project) scriptsNamed(name string) []string {
	if p.Scripts[name] != "" {
		return []string{name}
	}
	if len(name) < 3 || !strings.HasPrefix(name, "/") || !strings.HasSuffix(name, "/") {
		return nil
	}
	pattern, err := regexp.Compile(name[1 : len(name)-1])
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(p.scriptNames(), func(script string) bool { return !pattern.MatchString(script) })
}
