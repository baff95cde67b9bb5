package maven

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// These are Maven Central, and the repositories of snapshots that the common parent POMs add.
var registries = []string{
	"repo.maven.apache.org", "repo1.maven.org", "repository.apache.org", "central.sonatype.com", "oss.sonatype.org", "s01.oss.sonatype.org",
}

// repositoryAddresses returns the URLs of the mirrors and the repositories of some settings, or of a POM.
func repositoryAddresses(top *node) []string {
	entries := top.all("mirrors", "mirror")
	for _, owner := range append(top.all("profiles", "profile"), top) {
		entries = slices.Concat(entries, owner.all("repositories", "repository"), owner.all("pluginRepositories", "pluginRepository"))
	}
	var addresses []string
	for _, entry := range entries {
		addresses = append(addresses, entry.value("url"))
	}
	return addresses
}

// pomAddresses returns the repositories that a tree's POMs name.
func pomAddresses(files domain.Files) []string {
	var addresses []string
	for _, name := range files.Paths {
		if language.Named(name, "pom*.xml", "*pom.xml") {
			addresses = append(addresses, repositoryAddresses(parseXML(files.Text(name)).child("project"))...)
		}
	}
	return addresses
}
