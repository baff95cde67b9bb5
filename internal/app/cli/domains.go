package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

// listing is what pawl domains --json prints for each.
type listing struct {
	ID       string `json:"id"`
	Version  int    `json:"version"`
	Measures bool   `json:"measures"`
	// Dir is empty for a domain that is compiled in.
	Dir string `json:"dir,omitempty"`
}

func domainsCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "domains", Short: "Check and list the domains, your own included", Args: cobra.NoArgs}
	s.addJSON(cmd)
	cmd.RunE = action(func(context.Context, []string) error {
		loaded, err := s.stack()
		if err != nil {
			return err
		}
		var all []listing
		rows := [][]string{{"ID", "VERSION", "WORKS ON", "FROM"}}
		for _, d := range loaded.Catalog.Domains {
			l := listing{ID: d.ID, Version: d.Version, Measures: d.Measures(), Dir: loaded.Catalog.Declared[d.ID].Dir}
			worksOn := "plans"
			if l.Measures {
				worksOn = "files"
			}
			all = append(all, l)
			rows = append(rows, []string{l.ID, fmt.Sprint(l.Version), worksOn, cmp.Or(l.Dir, "this build")})
		}
		if s.json {
			return s.printJSON(all)
		}
		return s.out.Table(rows)
	})
	return cmd
}
