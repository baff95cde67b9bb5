// Package stock lists the domains and the languages that ship with Pawl.
package stock

import (
	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/cmake"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/maven"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/domains/research"
	"github.com/pawl-dev/pawl/domains/taskops"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Domains returns them with code first, since the first domain takes the workspaces that none claims.
func Domains() ([]domain.Domain, error) {
	code, err := coding.New(
		golang.Language(),
		python.Language(),
		rust.Language(),
		typescript.Language(),
		maven.Language(),
		cmake.Language(),
	)
	return []domain.Domain{code, research.New(), taskops.New()}, err
}
