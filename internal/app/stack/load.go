package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/internal/catalog/mcpclient"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const domainVariable = "PAWL_DOMAIN_DIR"

// Load makes Pawl's folders, and adds to a build what the operator has set: their settings, their MCP servers,
// and the declarative domains beside those and in some more folders. With an error it returns as much as it could read.
func Load(built catalog.Catalog, domainDirs []string) (s Stack, err error) {
	s.Catalog = built
	s.Dirs, err = config.FindDirs()
	if err != nil {
		return s, err
	}
	s.Dirs, err = s.Dirs.Create()
	if err := errors.Join(err, built.Validate()); err != nil {
		return s, err
	}
	dirs, err := findDomains(s.Dirs.File, domainDirs)
	if err != nil {
		return s, goals.Mistaken(err)
	}
	s.Catalog, err = built.Declaring(dirs)
	if err != nil {
		return s, goals.Mistaken(err)
	}
	s.Operator, err = config.ReadOperator(s.Dirs.File)
	if err != nil {
		return s, goals.Mistaken(err)
	}
	s.servers = &mcpclient.Servers{Configured: s.Operator.MCP}
	s.Catalog.Served = s.servers.Tools
	return s, goals.Mistaken(s.checkBaseURLs())
}

// Close stops the MCP servers that were started.
func (s Stack) Close() {
	if s.servers != nil {
		s.servers.Close()
	}
}

// findDomains returns the folders of the declarative domains: those beside the operator's file, and those that are named.
func findDomains(operatorFile string, named []string) (dirs []string, err error) {
	if operatorFile != "" {
		dirs, err = declarative.Find(filepath.Join(filepath.Dir(operatorFile), "domains"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if len(named) == 0 {
		named = filepath.SplitList(os.Getenv(domainVariable))
	}
	for _, name := range named {
		found, err := declarative.Find(name)
		if len(found) == 0 {
			return nil, errors.Join(fmt.Errorf("--domain-dir: neither %s nor a folder in it has a domain.toml", name), err)
		}
		dirs = append(dirs, found...)
	}
	return lists.SortedSet(dirs), nil
}

// checkBaseURLs refuses an address that would never be used, because it is not under a provider's exact name.
func (s Stack) checkBaseURLs() error {
	var faults []error
	for name := range s.Operator.BaseURLs {
		if provider, unknown := s.Catalog.Provider(name); provider.Name != name {
			faults = append(faults, unknown, fmt.Errorf("%s: base_urls: %q is not a provider's name", s.Dirs.File, name))
		}
	}
	return errors.Join(faults...)
}
