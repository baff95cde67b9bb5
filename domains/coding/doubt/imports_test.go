package doubt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAnImportThatNothingProvides(t *testing.T) {
	goImport := func(path string) files { return files{"more.go": "package shop\nimport \"" + path + "\""} }
	check(t, "import", []row{
		{name: "python package", change: inPython("import shop_rates_online"), want: "shop/fee.py:3"},
		{name: "python own module", change: inPython("from shop.tariffs import rate"), want: "shop/fee.py:3"},
		{name: "python relative", change: inPython("from .tariffs import rate"), want: "shop/fee.py:3"},
		{name: "python by name", change: inPython("return importlib.import_module('tariffs')"), want: "shop/fee.py:3"},
		{name: "python in a branch", change: inPython("if n > 99:\n    import tariffs"), want: "shop/fee.py:4"},
		{name: "script package", change: inScript("return require('tariffs');"), want: "web/fee.ts:3"},
		{name: "script scoped package", change: inScript("return import('@acme/tariffs');"), want: "web/fee.ts:3"},
		{name: "script file", change: files{"web/more.ts": "export { a } from './tariffs.js';"}, want: "web/more.ts:1"},
		{name: "go module", change: goImport("github.com/acme/tariffs"), want: "more.go:2"},
		{name: "rust crate", change: inRust("#[cfg(windows)]\nuse tariffs::rate;\nn"), want: "src/lib.rs:3"},

		{name: "python standard", change: inPython("import os.path, tomllib as t")},
		{name: "python under other names", change: inPython("import yaml\nfrom PIL import Image\nfrom dateutil.tz import UTC")},
		{name: "python own", change: inPython("from . import a\nfrom .fee import b\nimport shop.fee\nfrom ._version import c")},
		{name: "python guarded", change: inPython("try:\n    import tariffs\nexcept ImportError:\n    pass")},
		{name: "python for types", change: inPython("if TYPE_CHECKING:\n    import tariffs")},
		{name: "python imported before", base: files{"shop/old.py": "import tariffs.eu"}, change: inPython("import tariffs")},
		{name: "python newly declared", change: inPython("import slugs").With(files{"requirements.txt": "awesome-text-tools\n"})},
		{name: "script built in", change: inScript("require('fs/promises'); require('node:test');")},
		{name: "script declared", change: inScript("require('@acme/ui/button'); require('shop');")},
		{name: "script own", change: inScript("require('./fee.js'); require('../package.json'); require('web/fee'); require('.');")},
		{name: "script alias", base: files{"tsconfig.json": `{"paths": {"@lib/*": []}}`}, change: inScript("require('@lib/a'); require('@/b');")},
		{name: "script built", base: files{".gitignore": "dist/"}, change: inScript("require('../dist/a');")},
		{name: "script guarded", change: inScript("try { require('tariffs'); } catch {}")},
		{name: "go declared", change: goImport("github.com/google/uuid")},
		{name: "go own", change: goImport("example.com/shop/internal/rate")},
		{name: "rust macro", change: files{"src/more.rs": "macro_rules! tariffs { () => {} }\npub(crate) use tariffs;"}},
		{name: "rust declared", change: inRust("use serde_json::Value;\nuse std::fmt;\nuse Kind::*;\nn")},
	})
}

func TestWhatWouldShowThatAnImportResolves(t *testing.T) {
	atTop := doubtsOf(t, shop, files{"shop/more.py": "import tariffs"})
	require.Len(t, atTop, 1)
	assert.True(t, atTop[0].UnlessLoaded)

	inFunction := doubtsOf(t, shop, inPython("import tariffs"))
	require.Len(t, inFunction, 1)
	assert.False(t, inFunction[0].UnlessLoaded)
	assert.Equal(t, []contracts.Span{{Path: "tests/test_fee.py", Line: 2, LastLine: 3}}, inFunction[0].UnlessPassing)
}
