package goals

import (
	"context"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Message returns one reply of a model.
func (c *Client) Message(ctx context.Context, digest contracts.Digest) (contracts.Message, error) {
	return blob.GetJSON[contracts.Message](ctx, c.Blobs, digest)
}

// pointerToWhole matches the line that toolexec puts before an output which it has cut for the model.
var pointerToWhole = regexp.MustCompile(`^\[for all of this, call read_output with the id ([0-9a-f]{64})\]\n`)

// Output returns all that is stored of what one of a goal's actions printed. That can be more than the model was shown.
func (c *Client) Output(ctx context.Context, goal string, digest contracts.Digest) (string, error) {
	shown, err := c.Blobs.Get(ctx, digest)
	pointer := pointerToWhole.FindSubmatch(shown)
	if err != nil || pointer == nil {
		return string(shown), err
	}
	// A command can print such a line itself, so it is followed only to an output of this goal.
	stored, _ := c.Blobs.Get(ctx, contracts.Digest("sha256:"+string(pointer[1])))
	whole, isOwn := strings.CutPrefix(string(stored), "output of "+goal+"\n")
	if !isOwn {
		return string(shown), nil
	}
	return whole, nil
}

// Between returns the patch from one of a goal's trees to another, as the snapshots have them.
func (c *Client) Between(ctx context.Context, r contracts.Result, from, to contracts.Snapshot) ([]byte, error) {
	return c.Snapshots.Between(ctx, from, to, r.Workspace.Prefix)
}
