package rust

import (
	"path"

	"github.com/pawl-dev/pawl/pkg/language"
)

func settings(name string, into, from []byte) ([]byte, bool) {
	if path.Base(name) == "Cargo.toml" && from != nil {
		return language.TOML.Graft(into, from, "test", "lints", "workspace.lints", "package.autotests", "lib.test", "lib.doctest", "lib.harness", "profile.test", "profile.dev"), true
	}
	return from, language.Named(name, "*clippy.toml", "*rustfmt.toml") || path.Base(path.Dir(name)) == ".cargo"
}
