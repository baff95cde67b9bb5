package golang

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The module proxy sends a large download on to the last of these.
var registries = []string{"proxy.golang.org", "sum.golang.org", "storage.googleapis.com"}

// privateHosts returns those that the user has go call directly, or through a proxy that is written without a scheme.
func (s settings) privateHosts() []string {
	var hosts []string
	for _, entry := range splitProxies(s.values["GONOPROXY"] + "," + s.values["GOPROXY"]) {
		host := hostOfModule(entry)
		if strings.Contains(host, ".") {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// moduleHosts returns the hosts of the modules that a tree requires, for when no proxy has them.
func moduleHosts(files domain.Files) []string {
	var hosts []string
	for _, name := range files.Paths {
		if path.Base(name) != "go.mod" {
			continue
		}
		manifest, err := modfile.Parse(name, []byte(files.Text(name)), nil)
		if err != nil {
			continue
		}
		for _, require := range manifest.Require {
			hosts = append(hosts, hostOfModule(require.Mod.Path))
		}
		for _, replace := range manifest.Replace {
			// A replacement with no version is a folder.
			if replace.New.Version != "" {
				hosts = append(hosts, hostOfModule(replace.New.Path))
			}
		}
	}
	return lists.SortedSet(hosts)
}

func hostOfModule(module string) string {
	host, _, _ := strings.Cut(strings.TrimSpace(module), "/")
	return host
}
