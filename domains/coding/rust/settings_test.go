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
