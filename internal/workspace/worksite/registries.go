package worksite

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/workspace/egress"
	"github.com/pawl-dev/pawl/internal/workspace/frozen"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// maxSettingsFile bounds a granted file that is searched for registries. A larger one holds no settings.
const maxSettingsFile = 1 << 20

// fetchNetwork returns what a command of the fetch phase may reach: the public registries of its
// toolchains, the hosts that the operator's settings name, and those that the base's manifests name.
func (s *Site) fetchNetwork(ctx context.Context, runsCode bool) *network {
	hosts := slices.Concat(hostsInGrant(s.worker.Grants.Setup), hostsInGrant(s.worker.Grants.SetupCode))
	var ofBase []egress.Host
	for _, tool := range s.tools {
		hosts = append(hosts, egress.ParseHosts(s.registries(tool))...)
		hosts = append(hosts, egress.ParseHosts(tool.Mirrors)...)
		hosts = append(hosts, egress.HostsIn(strings.Join(tool.SetupGrant.Env, "\n"))...)
		ofBase = append(ofBase, s.hostsOfOwnSetup(ctx, tool.source)...)
		if tool.BaseAddresses != nil {
			ofBase = append(ofBase, egress.ParseHosts(tool.BaseAddresses())...)
		}
	}
	// Only the operator may allow a whole domain.
	ofBase = slices.DeleteFunc(ofBase, func(host egress.Host) bool { return strings.HasPrefix(host.Name, "*") })

	n := s.newNetwork(hosts)
	n.ownListeners = runsCode
	if s.worker.Local {
		n.proxy.Hosts = append(n.proxy.Hosts, ofBase...)
	} else {
		// On a bus the base is a client's, who must not reach the services around this worker through it.
		n.proxy.PublicHosts = ofBase
	}
	return n
}

// hostsOfOwnSetup returns those that a set-up command of pawl.toml names, itself or in the base's scripts that it runs.
func (s *Site) hostsOfOwnSetup(ctx context.Context, p project) []egress.Host {
	if p.recipe.Setup == "" {
		return nil
	}
	base := s.base.Files(ctx)
	texts := []string{p.recipe.Setup}
	for _, name := range frozen.Files(base, p.dir, p.recipe.Setup) {
		texts = append(texts, base.Text(name))
	}
	return egress.HostsIn(strings.Join(texts, "\n"))
}

// registries returns a toolchain's own. A set-up command of pawl.toml may use any package manager, so it gets them all.
func (s *Site) registries(tool installed) []string {
	if tool.source.recipe.Setup == "" {
		return tool.source.toolchain.Registries
	}
	var all []string
	for _, toolchain := range s.goal.Domain.Toolchains {
		all = append(all, toolchain.Registries...)
	}
	return all
}

// A .netrc names its hosts without a scheme, and so does the line of an .npmrc that holds a token.
var credentialHost = regexp.MustCompile(`(?m)(?:^\s*machine\s+|^//)([\w.-]+(?::\d+)?)`)

// hostsInGrant returns the hosts that the operator's granted variables and files name.
func hostsInGrant(grant config.Grant) []egress.Host {
	texts := passed(grant.Env)
	for _, name := range grant.Read {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsFile {
			continue
		}
		// A file that cannot be read is of no use to the command either.
		content, _ := os.ReadFile(name)
		texts = append(texts, string(content))
	}
	text := strings.Join(texts, "\n")
	var named []string
	for _, match := range credentialHost.FindAllStringSubmatch(text, -1) {
		named = append(named, match[1])
	}
	return append(egress.HostsIn(text), egress.ParseHosts(named)...)
}

// grantSetup gives a command of the fetch phase its registries' settings. One that runs the base's
// or a package's code gets only the credentials that the operator has granted for that.
func (s *Site) grantSetup(c *sandbox.Command, runsCode bool) {
	allow(c, authorityGrant())
	for _, tool := range slices.Backward(s.tools) {
		grant := tool.SetupGrant
		if runsCode {
			grant.Env = withoutPasswords(grant.Env)
		}
		allow(c, grant)
	}
	operator := s.worker.Grants.Setup
	if runsCode {
		operator = s.worker.Grants.SetupCode
	}
	allow(c, domain.Grant{Env: passed(operator.Env), ReadOnly: operator.Read})
}

var userInfo = regexp.MustCompile(`://[^/\s]*@`)

// withoutPasswords takes the user and the password out of each address that some variables hold.
func withoutPasswords(env []string) []string {
	cleaned := make([]string, len(env))
	for i, variable := range env {
		cleaned[i] = userInfo.ReplaceAllString(variable, "://")
	}
	return cleaned
}
