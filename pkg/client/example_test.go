package client_test

import (
	"context"
	"fmt"
	"os"

	"github.com/pawl-dev/pawl/pkg/client"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func Example() {
	ctx := context.Background()
	c, err := client.Connect(ctx, os.Getenv("PAWL_NATS_URL"))
	if err != nil {
		panic(err)
	}
	defer c.Close()
	id, err := c.Submit(ctx, contracts.Submission{
		Goal:      "make the tests pass",
		Workspace: contracts.Workspace{Git: "https://git.example.com/shop.git"},
	})
	if err != nil {
		panic(err)
	}
	result, err := c.Wait(ctx, id)
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Outcome, client.Verify(result, os.Getenv("PAWL_TRUSTED_KEYS")))
}
