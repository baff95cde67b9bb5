package rust

import (
	"path"

	"github.com/pawl-dev/pawl/pkg/language"
)

// manifestSettings are the keys of Cargo.toml that decide which tests and lints run, and how.
var manifestSettings = []string{
	"test", "lints", "workspace.lints", "package.autotests", "lib.test", "lib.doctest", "lib.harness", "profile.test", "profile.dev",
}

// settings implements language.Language.Settings.
func settings(name string, into, from []byte) ([]byte, bool) {
	if path.Base(name) == "Cargo.toml" && from != nil {
		return language.TOML.Graft(into, from, manifestSettings...), true
	}
	isSettingsFile := language.Named(name, "*clippy.toml", "*rustfmt.toml") || path.Base(path.Dir(name)) == ".cargo"
	return from, isSettingsFile
}
