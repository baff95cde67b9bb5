package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const domainVariable = "PAWL_DOMAIN_DIR"

// declare adds the declarative domains: those beside the operator's settings, and those that are named.
func (a *app) declare() error {
	var dirs []string
	var err error
	if a.dirs.File != "" {
		dirs, err = declarative.Find(filepath.Join(filepath.Dir(a.dirs.File), "domains"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	named := a.domainDirs
	if len(named) == 0 {
		named = filepath.SplitList(os.Getenv(domainVariable))
	}
	for _, name := range named {
		found, err := declarative.Find(name)
		if len(found) == 0 {
			return errors.Join(fmt.Errorf("--domain-dir: neither %s nor a folder in it has a domain.toml", name), err)
		}
		dirs = append(dirs, found...)
	}
	a.catalog, err = a.built.Declaring(lists.SortedSet(dirs))
	return err
}

// listing is what pawl domains --json prints for each.
type listing struct {
	ID       string `json:"id"`
	Version  int    `json:"version"`
	Measures bool   `json:"measures"`
	// Dir is empty for a domain that is compiled in.
	Dir string `json:"dir,omitempty"`
}

func (a *app) domainsCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "domains", Short: "Check and list the domains, your own included", Args: cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			if _, err := a.stack(); err != nil {
				return err
			}
			var all []listing
			rows := [][]string{{"ID", "VERSION", "WORKS ON", "FROM"}}
			for _, d := range a.catalog.Domains {
				l := listing{ID: d.ID, Version: d.Version, Measures: d.Measures(), Dir: a.catalog.Declared[d.ID].Dir}
				all = append(all, l)
				rows = append(rows, []string{l.ID, fmt.Sprint(l.Version), map[bool]string{true: "files", false: "plans"}[l.Measures], cmp.Or(l.Dir, "this build")})
			}
			if a.json {
				return a.printJSON(all)
			}
			return a.out.Table(rows)
		}),
	})
}
