// Command stylecheck prints the faults of style in the Go files that it is given, and fails if there are any.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/pawl-dev/pawl/internal/testkit/style"
)

func main() {
	count := 0
	for _, name := range os.Args[1:] {
		source, err := os.ReadFile(name)
		if err != nil {
			log.Fatal(err)
		}
		faults, err := style.Check(name, source)
		if err != nil {
			log.Fatal(err)
		}
		for _, fault := range faults {
			fmt.Printf("%s: %s\n", fault.Position, fault.Advice)
		}
		count += len(faults)
	}
	if count > 0 {
		os.Exit(1)
	}
}
