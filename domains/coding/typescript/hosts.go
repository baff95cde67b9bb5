package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var registries = []string{"registry.npmjs.org", "registry.yarnpkg.com"}

var (
	webAddress = regexp.MustCompile(`https?://[^\s"',}]+`)
	// A lock file also has the addresses of funding pages and of notices, which are no place to download from.
	downloadInLock = regexp.MustCompile(`\b(?:resolved|resolution|tarball|repo)\b[^\n]*`)
)

// forges holds the hosts of each kind of short specifier, such as gitlab:user/project. One with no kind is GitHub's.
var forges = map[string]string{"gitlab": "gitlab.com", "bitbucket": "bitbucket.org", "gist": "gist.github.com"}

// addresses returns the registries, archives and repositories that the dependencies come from.
func (in inputs) addresses() []string {
	var found []string
	for name, text := range in.texts {
		base := path.Base(name)
		switch {
		case slices.Contains(in.manager.lockFiles(), base):
			found = append(found, webAddress.FindAllString(strings.Join(downloadInLock.FindAllString(text, -1), "\n"), -1)...)
		case slices.Contains([]string{"package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc.yml"}, base):
			found = append(found, webAddress.FindAllString(text, -1)...)
		}
	}
	for _, dependency := range in.builtDependencies() {
		found = append(found, repositoryAddress(dependency))
	}
	return found
}

// repositoryAddress returns the URL or the host of a dependency that is a git repository.
func repositoryAddress(specifier string) string {
	kind, rest, _ := strings.Cut(specifier, ":")
	switch {
	case strings.HasPrefix(rest, "//"):
		// The path may follow the host after a colon, as it does for scp.
		host, _, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "/")
		host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
		return host
	case strings.HasPrefix(kind, "git@"):
		return strings.TrimPrefix(kind, "git@")
	case forges[kind] != "":
		return forges[kind]
	default:
		return "github.com"
	}
}
