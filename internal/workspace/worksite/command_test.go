package worksite

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func TestACommandWritesOnlyToTheStoresOfItsPhase(t *testing.T) {
	project := domain.Project{Cache: "/cache", Scratch: "/scratch", Store: "/store", Private: "/private"}
	for name, c := range map[string]struct {
		asked    domain.Command
		writable []string
	}{
		"a check":                     {asked: domain.Command{Fills: []string{"/store/one"}}},
		"a fetch":                     {asked: domain.Command{Setup: true}, writable: []string{"/store", "/private"}},
		"a fetch that runs code":      {asked: domain.Command{Setup: true, RunsCode: true}, writable: []string{"/private"}},
		"a fetch that fills a folder": {asked: domain.Command{Setup: true, Fills: []string{"/store/one"}}, writable: []string{"/store/one"}},
	} {
		var command sandbox.Command
		grantFolders(&command, project, c.asked)
		assert.ElementsMatch(t, append(c.writable, "/cache", "/scratch"), command.Writable, name)
	}
}
