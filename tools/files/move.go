package files

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/tool"
)

type moveArguments struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (a moveArguments) Footprint() tool.Footprint {
	return tool.Footprint{Paths: []string{a.From, a.To}}
}

func move(_ context.Context, d tool.Draft, a moveArguments) (tool.Result, error) {
	from := path.Clean(a.From)
	to := path.Clean(a.To)
	if _, err := d.Files.Lstat(to); err == nil {
		return tool.Result{}, fmt.Errorf("%s exists: delete it first if it should go", to)
	}
	if err := d.Files.MkdirAll(path.Dir(to), 0o755); err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Text: fmt.Sprintf("Moved %s to %s.", from, to), Summary: "move " + from + " to " + to}
	for _, name := range d.Paths {
		if rest, moved := strings.CutPrefix(name+"/", from+"/"); moved {
			result.Wrote = append(result.Wrote, path.Join(to, rest))
		}
	}
	return result, d.Files.Rename(from, to)
}

func remove(_ context.Context, d tool.Draft, a pathArgument) (tool.Result, error) {
	return tool.Result{Text: "Deleted " + a.Path + ".", Summary: "delete " + a.Path}, d.Files.Remove(a.Path)
}
