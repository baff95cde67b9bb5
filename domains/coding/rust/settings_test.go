package rust

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/language"
)

func TestCargosSettingsForTestsAndLintsAreGrafted(t *testing.T) {
	const old = "package.version = '1'\nlints.clippy.all = 'deny'\n"
	const changed = "package.version = '2'\npackage.autotests = false\nlib.name = 'tax'\nlib.doctest = false\ndependencies.log = '1'\n"
	content, configures := settings("tax/Cargo.toml", []byte(changed), []byte(old))
	require.True(t, configures)

	var got language.Table
	require.NoError(t, language.TOML.Decode(string(content), &got))
	assert.Equal(t, language.Table{
		"package":      language.Table{"version": "2"},
		"lib":          language.Table{"name": "tax"},
		"dependencies": language.Table{"log": "1"},
		"lints":        language.Table{"clippy": language.Table{"all": "deny"}},
	}, got)

	_, configures = settings("tax/Cargo.toml", []byte(changed), nil)
	assert.False(t, configures, "a new crate keeps its manifest")
}

func TestFilesOfSettingsAreGraftedWhole(t *testing.T) {
	for _, name := range []string{"clippy.toml", "tax/.rustfmt.toml", ".cargo/config.toml"} {
		content, configures := settings(name, []byte("new"), []byte("old"))
		assert.True(t, configures, name)
		assert.Equal(t, "old", string(content), name)
	}
	for _, name := range []string{"Cargo.lock", "config.toml", "src/lib.rs"} {
		_, configures := settings(name, []byte("new"), []byte("old"))
		assert.False(t, configures, name)
	}
}

func TestOnlyTheLintsThatAreLoosenedAreReverted(t *testing.T) {
	const declaresCfg = "lints.rust.unexpected_cfgs = {level = 'warn', check-cfg = ['cfg(loom)']}"
	for _, c := range []struct{ name, file, old, changed, want string }{
		{"a lower level", "Cargo.toml", "lints.rust.a = 'deny'", "lints.rust.a = 'warn'", "lints.rust.a = 'deny'"},
		{"a higher level", "Cargo.toml", "lints.rust.a = 'warn'", "lints.rust.a = 'forbid'", "lints.rust.a = 'forbid'"},
		{"one of each", "Cargo.toml", "lints.rust.a = 'deny'", "lints.rust = {b = 'deny', c = 'allow'}", "lints.rust = {a = 'deny', b = 'deny'}"},
		{"a declared cfg", "Cargo.toml", "", declaresCfg, declaresCfg},
		{"a workspace's first", "Cargo.toml", "[workspace]", "workspace.lints.rust.a = 'allow'", "[workspace.lints.rust]"},
		{"inherited in place of its own", "Cargo.toml", "lints.rust.a = 'deny'", "lints.workspace = true", "lints.rust.a = 'deny'"},
		{"a later Rust", "clippy.toml", "msrv = '1.9'\nlimit = 7", "msrv = '1.80'\nlimit = 9", "msrv = '1.80'\nlimit = 7"},
		{"an earlier Rust", "clippy.toml", "msrv = '1.80'", "msrv = '1.9'", "msrv = '1.80'"},
	} {
		content, _ := settings(c.file, []byte(c.changed), []byte(c.old))
		var got, want language.Table
		require.NoError(t, language.TOML.Decode(string(content), &got), c.name)
		require.NoError(t, language.TOML.Decode(c.want, &want), c.name)
		assert.Equal(t, want, got, c.name)
	}
}
