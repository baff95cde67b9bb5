// Command pawl runs unattended agents whose "done" can be believed.
package main

import (
	"log"
	"slices"

	"github.com/pawl-dev/pawl/domains/stock"
	"github.com/pawl-dev/pawl/pkg/pawl"
	"github.com/pawl-dev/pawl/providers"
	"github.com/pawl-dev/pawl/tools/database"
	"github.com/pawl-dev/pawl/tools/files"
	"github.com/pawl-dev/pawl/tools/lsp"
	"github.com/pawl-dev/pawl/tools/system"
	"github.com/pawl-dev/pawl/tools/work"
)

func main() {
	domains, err := stock.Domains()
	if err != nil {
		log.Fatal(err)
	}
	pawl.Main(pawl.Build{
		Domains:   domains,
		Tools:     slices.Concat(files.Tools(), work.Tools(), lsp.Tools(), system.Tools(), database.Tools()),
		Providers: providers.Table(),
	})
}
