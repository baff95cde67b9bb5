// Command pawl runs unattended agents whose "done" can be believed.
package main

import (
	"log"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/pawl"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/providers/openaicompat"
	"github.com/pawl-dev/pawl/tools/core"
)

func main() {
	code, err := coding.New(golang.Language(), python.Language(), rust.Language(), typescript.Language())
	if err != nil {
		log.Fatal(err)
	}
	pawl.Main(pawl.Build{
		Domains:   []domain.Domain{code},
		Tools:     core.Tools(),
		Providers: []provider.Provider{openaicompat.Provider()},
	})
}
