package rust

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

// A new version or dependency gives a library a new file name in the build folder, and cargo leaves the old file there.
// A test that calls rustc would then find both and fail, though it passes in a fresh checkout. So when the
// manifests are not those that the folder last saw, the workspace's own libraries are removed, and cargo builds them again.

// sweepScript does that. It takes a digest of the manifests and the names of the libraries off its arguments.
const sweepScript = `stamp=${CARGO_TARGET_DIR:?}/manifests; seen=
test -f "$stamp" && read -r seen < "$stamp"
if test "$seen" != "$1"; then
	mkdir -p "$CARGO_TARGET_DIR"
	for library in $2; do
		rm -f "$CARGO_TARGET_DIR"/*/deps/lib"$library"-*
	done
	echo "$1" > "$stamp"
fi
shift 2
`

// afterSweep returns a command that sweeps the build folder, and then runs a shell script with some arguments.
func (w *workspace) afterSweep(script string, arguments []string) []string {
	var manifests, libraries []string
	for _, name := range w.Site.Paths {
		if language.Named(name, "Cargo.toml", "Cargo.lock") {
			manifests = append(manifests, language.Read(w.Site, name))
		}
	}
	for _, t := range w.targets {
		if t.kind() == "lib" {
			libraries = append(libraries, strings.ReplaceAll(t.Name, "-", "_"))
		}
	}
	sweep := []string{"sh", "-c", sweepScript + script, "sh", language.Key(manifests...), strings.Join(libraries, " ")}
	return slices.Concat(sweep, arguments)
}
