package typescript

import (
	"encoding/json"
	"path"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// The records lie in node_modules, so they come and go with what they describe.
const (
	installRecord = "node_modules/.pawl-install.json"
	buildRecord   = "node_modules/.pawl-build.json"
)

// A record is what an install or a build leaves for the tests' check to report.
type record struct {
	Trace    trace
	Failures []contracts.Diagnostic
	Omitted  []contracts.Omission
}

func (r record) write(site domain.Site, top, name string) error {
	name = path.Join(top, name)
	if err := site.Files.MkdirAll(path.Dir(name), 0o755); err != nil {
		return domain.Unresolved(err.Error())
	}
	return site.Files.WriteFile(name, []byte(asJSON(r)), 0o644)
}

// readRecord returns the nearest record in or above a package's folder. It is empty if the step had nothing to do.
func readRecord(site domain.Site, dir, name string) (r record) {
	for {
		text := language.Read(site, path.Join(dir, name))
		// A file that came with the tree is not Pawl's own record.
		if text != "" && !inTree(site, path.Join(dir, name)) {
			err := json.Unmarshal([]byte(text), &r)
			if err == nil {
				return r
			}
		}
		if dir == path.Dir(dir) {
			return record{}
		}
		dir = path.Dir(dir)
	}
}

func (r record) addTo(to reading) {
	for _, failure := range r.Failures {
		to.Place(failure, 0)
	}
	for _, omission := range r.Omitted {
		to.Omit(omission.Subject, to.Unrooted(omission.Detail))
	}
}
