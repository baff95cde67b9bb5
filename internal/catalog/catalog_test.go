package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/tools/files"
)

func TestAWrongBuildIsRefusedByName(t *testing.T) {
	for want, spoil := range map[string]func(*catalog.Catalog){
		"tool read_file is listed twice":    func(c *catalog.Catalog) { c.Tools = append(c.Tools, c.Tools[0]) },
		"tool submit is listed twice":       func(c *catalog.Catalog) { c.Tools[0].Name = "submit" },
		"an effect and a risk":              func(c *catalog.Catalog) { c.Tools[0].Effect = "" },
		"domain coding is listed twice":     func(c *catalog.Catalog) { c.Domains = append(c.Domains, c.Domains[0]) },
		"Barrier needs either":              func(c *catalog.Catalog) { c.Domains[0].Barrier = domain.Barrier{} },
		"Suite.Cadence must be from 1 to 4": func(c *catalog.Catalog) { c.Domains[0].Suite.Cadence = 5 },
		"Energy.Rho must be positive":       func(c *catalog.Catalog) { c.Domains[0].Energy.Rho = 0 },
		"Energy.Weights[1] needs a class":   func(c *catalog.Catalog) { c.Domains[0].Energy.Weights[1].Weight = 0 },
	} {
		code, err := coding.New(golang.Language())
		require.NoError(t, err)
		c := catalog.Catalog{Domains: []domain.Domain{code}, Tools: files.Tools()}
		require.NoError(t, c.Validate())
		spoil(&c)
		require.ErrorContains(t, c.Validate(), want)
	}
}
