package maven

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// userFolder is never relative, since the workspace could then pose as the user.
func userFolder() string { return filepath.Join("/", os.Getenv("HOME"), ".m2") }

func readSettings(name string) *node {
	// Most users have no such file.
	content, _ := os.ReadFile(name)
	return parseXML(string(content)).child("settings")
}

// userSettings returns where the user's Maven downloads from: its mirrors and repositories.
// The fetch runs other people's code, so all else is left out, and credentials above all.
func userSettings(found tools) *node {
	merged := element("settings")
	for _, name := range []string{filepath.Join(userFolder(), "settings.xml"), found.globalSettings()} {
		for _, section := range sources(readSettings(name)) {
			merged.ensure(section.name).add(section.all("*")...)
		}
	}
	return merged
}

func sources(settings *node) []*node {
	mirrors := element("mirrors")
	for _, mirror := range settings.all("mirrors", "mirror") {
		mirrors.add(withAddress(mirror, "id", "mirrorOf", "blocked"))
	}
	profiles := element("profiles")
	active := element("activeProfiles")
	for _, profile := range settings.all("profiles", "profile") {
		isNamed := slices.ContainsFunc(settings.all("activeProfiles", "activeProfile"), func(named *node) bool {
			return named.value() == profile.value("id")
		})
		if !isNamed && profile.value("activation", "activeByDefault") != "true" {
			continue
		}
		copied := profile.only("id")
		copied.add(repositories(profile)...)
		profiles.add(copied)
		active.add(leaf("activeProfile", profile.value("id")))
	}
	return []*node{mirrors, profiles, active, servers(settings)}
}

var fromEnvironment = regexp.MustCompile(`^\$\{env\.\w+\}$`)

// servers copies the accounts whose user and password only name variables. The fetch has those if the operator grants them.
func servers(settings *node) *node {
	list := element("servers")
	for _, server := range settings.all("servers", "server") {
		if fromEnvironment.MatchString(server.value("username")) && fromEnvironment.MatchString(server.value("password")) {
			list.add(server.only("id", "username", "password"))
		}
	}
	return list
}

// repositories copies the lists of repositories of a profile or a POM.
func repositories(owner *node) []*node {
	var lists []*node
	for _, list := range slices.Concat(owner.all("repositories"), owner.all("pluginRepositories")) {
		copied := element(list.name)
		for _, repository := range list.all("*") {
			entry := withAddress(repository, "id")
			entry.add(repository.child("releases").only("enabled"), repository.child("snapshots").only("enabled"))
			copied.add(entry)
		}
		lists = append(lists, copied)
	}
	return lists
}

// withAddress copies the named children of an element, and its URL without a user or a password.
func withAddress(n *node, names ...string) *node {
	copied := n.only(names...)
	address := n.value("url")
	if start, rest, found := strings.Cut(address, "://"); found {
		host, _, _ := strings.Cut(rest, "/")
		address = start + "://" + rest[strings.LastIndexByte(host, '@')+1:]
	}
	copied.add(leaf("url", address))
	return copied
}

// userRepository returns the local repository of the user's own Maven, or "" if there is none.
func userRepository() string {
	named := readSettings(filepath.Join(userFolder(), "settings.xml")).value("localRepository")
	named = strings.NewReplacer("${user.home}", os.Getenv("HOME"), "${env.HOME}", os.Getenv("HOME")).Replace(named)
	folder := cmp.Or(named, filepath.Join(userFolder(), "repository"))
	if info, err := os.Stat(folder); err != nil || !info.IsDir() || !filepath.IsAbs(folder) {
		return ""
	}
	return resolved(folder)
}

// withRepository returns settings under which Maven copies from a folder what it can, before it downloads.
func withRepository(settings *node, folder string) *node {
	const id = "pawl-user-repository"
	settings = parseXML(settings.String()).child("settings")
	for _, mirror := range settings.all("mirrors", "mirror") {
		if mirrored := mirror.child("mirrorOf"); mirrored != nil {
			mirror.replace(mirrored, leaf("mirrorOf", "!"+id+","+mirrored.value()))
		}
	}
	address := url.URL{Scheme: "file", Path: folder}
	// A local repository need not have checksums.
	unchecked := leaf("checksumPolicy", "ignore")
	entry := []*node{leaf("id", id), leaf("url", address.String()), element("releases", unchecked), element("snapshots", unchecked)}
	settings.ensure("profiles").add(element("profile",
		leaf("id", id),
		element("repositories", element("repository", entry...)),
		element("pluginRepositories", element("pluginRepository", entry...)),
	))
	settings.ensure("activeProfiles").add(leaf("activeProfile", id))
	return settings
}

var networkOption = regexp.MustCompile(`^-Djavax\.net\.ssl\.trustStore(?:Type)?=(.+)`)

// networkOptions returns whom the user's JVM trusts on the network, and the files that this names.
func networkOptions() (options, files []string) {
	for _, word := range strings.Fields(os.Getenv("JAVA_TOOL_OPTIONS") + " " + os.Getenv("MAVEN_OPTS")) {
		option := networkOption.FindStringSubmatch(word)
		if option == nil {
			continue
		}
		options = append(options, word)
		if filepath.IsAbs(option[1]) {
			files = append(files, option[1])
		}
	}
	return options, files
}
