package toolexec

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// These bound what the model is shown of one call, and what is stored of it, whatever the tool.
const (
	maxShown  = 40 << 10
	maxOutput = 4 << 20
)

// storeOutput stores what the model is shown of a result, and returns its digest.
// A long text is cut, and is stored whole as well, for the model to page through.
func (a *action) storeOutput(ctx context.Context, r tool.Result) (contracts.Digest, error) {
	mask := a.Worker.Masker(ctx, a.draft)
	text := mask(clip.Middle(r.Text, maxOutput))
	shown := min(cmp.Or(r.Shown, maxShown), maxShown)
	if len(text) > shown {
		whole, err := a.Blobs.Put(ctx, []byte(a.outputHeader()+text))
		if err != nil {
			return "", err
		}
		text = fmt.Sprintf("[for all of this, call read_output with the id %s]\n%s", whole.Hex(), clip.Middle(text, shown))
	}
	return a.Blobs.Put(ctx, []byte(text))
}

// withNotice puts a word of Pawl's after a call's output, which is then never cut from it.
func withNotice(output, notice string) string {
	if notice == "" {
		return output
	}
	return strings.TrimSuffix(output, "\n") + "\n" + strings.TrimSuffix(notice, "\n")
}

// outputHeader starts a stored output, so that no other blob can be read as one.
func (a *action) outputHeader() string { return "output of " + a.ref.Goal + "\n" }

// loadOutput returns a whole output of this goal. A blob that is another goal's, or no output, is refused like one that is not there.
func (a *action) loadOutput(ctx context.Context, id string) (string, error) {
	notFound := fmt.Errorf("there is no stored output %q", id)
	digest := contracts.Digest("sha256:" + id)
	if !digest.Valid() {
		return "", notFound
	}
	data, _ := a.Blobs.Get(ctx, digest)
	text, isOwn := strings.CutPrefix(string(data), a.outputHeader())
	if !isOwn {
		return "", notFound
	}
	return text, nil
}
