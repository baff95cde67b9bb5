package python

import (
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// lockedPackage is an entry of the lock file of uv, Poetry or PDM, or of a pylock.toml.
type lockedPackage struct {
	Name, Version string
	Source        language.Table
	// These say where one of several versions of a package applies.
	ResolutionMarkers []string `toml:"resolution-markers"`
	Markers           any
	Marker            string
}

// pins returns a constraint for each version that the project's lock file has from a registry.
// The lock of a folder above the project counts too, as that is where a workspace of uv has it.
func (m manifest) pins() []string {
	for dir := m.dir; ; dir = path.Dir(dir) {
		above := manifest{files: m.files, dir: dir}
		for _, name := range []string{"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"} {
			if above.has(name) {
				return lockedVersions(above.text(name))
			}
		}
		if above.has("Pipfile.lock") {
			return pipenvVersions(above.text("Pipfile.lock"))
		}
		if dir == "." {
			return nil
		}
	}
}

func lockedVersions(text string) (pins []string) {
	var lock struct{ Package, Packages []lockedPackage }
	// A lock file that does not parse pins nothing.
	_ = language.TOML.Decode(text, &lock)
	versions := map[string][]lockedPackage{}
	for _, locked := range append(lock.Package, lock.Packages...) {
		isFromRegistry := locked.Source == nil || locked.Source["registry"] != nil || locked.Source["type"] == "legacy"
		if isFromRegistry && locked.Version != "" {
			versions[locked.Name] = append(versions[locked.Name], locked)
		}
	}
	for name, all := range versions {
		for _, locked := range all {
			pin := name + "==" + locked.Version
			if len(all) == 1 {
				pins = append(pins, pin)
			} else if marker := locked.marker(); marker != "" {
				pins = append(pins, withMarker(pin, marker))
			}
		}
	}
	return lists.SortedSet(those(pins, isPlain))
}

// marker returns the condition under which this version applies, or "" if the lock does not say.
func (p lockedPackage) marker() string {
	alternatives := append(texts(p.Markers), p.ResolutionMarkers...)
	for _, group := range sortedKeys(asTable(p.Markers)) {
		alternatives = append(alternatives, texts(lookUp(p.Markers, group))...)
	}
	if p.Marker != "" {
		alternatives = append(alternatives, p.Marker)
	}
	return strings.Join(alternatives, " or ")
}

func pipenvVersions(text string) (pins []string) {
	var lock struct {
		Default, Develop map[string]struct{ Version string }
	}
	// A lock file that does not parse pins nothing.
	_ = language.JSON.Decode(text, &lock)
	for name, locked := range lock.Develop {
		if lock.Default[name].Version == "" {
			pins = append(pins, name+locked.Version)
		}
	}
	for name, locked := range lock.Default {
		pins = append(pins, name+locked.Version)
	}
	return lists.SortedSet(those(pins, isPlain))
}
