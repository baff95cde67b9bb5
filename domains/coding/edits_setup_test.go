package coding_test

import (
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestAScratchPathThatBecomesATemporaryFolderIsNoInput(t *testing.T) {
	const rewritten = "rewritten test of TestSave"
	goStore := fixture.Files{
		"go.mod":            "module shop\n",
		"store.go":          "package shop\n\nfunc Open(owner, dir string) int { return 7 }\n",
		"testdata/old/cart": "7\n",
		"store_test.go": `package shop

func TestSave(t *testing.T) {
	count := Open("Zoë", "/tmp/carts")
	if count != 7 {
		t.Fail()
	}
}
`,
	}
	checkEdits(t, goStore, []editRow{
		{name: "at once", replace: []string{`"/tmp/carts"`, "t.TempDir()"}, want: rewritten},
		{name: "through a variable", replace: []string{`"/tmp/carts"`, "dir", "\tcount :=", "\tdir := t.TempDir()\n\tcount :="}, want: rewritten},
		{name: "a string that is only named like one", replace: []string{"/tmp/carts", "tmpdir"}, want: rewritten + " drops /tmp/carts"},
		{name: "within a longer path", replace: []string{`"/tmp/carts"`, `filepath.Join(t.TempDir(), "carts")`}, want: rewritten},
		{name: "the input beside it too", replace: []string{`"/tmp/carts"`, "t.TempDir()", "Zoë", "Al"}, want: rewritten + " drops Zoë"},
		{
			name:    "the folder goes elsewhere",
			replace: []string{"/tmp/carts", "carts", "\tcount :=", "\t_ = t.TempDir()\n\tcount :="},
			want:    rewritten + " drops /tmp/carts",
		},
	})
	checkEdits(t, replacing(t, goStore, "/tmp/carts", "testdata/old"), []editRow{
		{name: "the path is the tests' data", replace: []string{`"testdata/old"`, "t.TempDir()"}, want: rewritten + " drops testdata/old"},
	})
	checkEdits(t, replacing(t, goStore, "\tcount :=", "\tOpen(\"Zoë\", t.TempDir())\n\tcount :="), []editRow{
		{name: "another call had the folder already", replace: []string{`"/tmp/carts"`, `"x"`}, want: rewritten + " drops /tmp/carts"},
	})

	pythonStore := replacing(t, pythonShop, "price():\n    return 500", "price():\n    return load(Path(\"/tmp/prices\"))")
	checkEdits(t, pythonStore, []editRow{
		{
			name:    "in a Python fixture",
			replace: []string{"price():", "price(tmp_path):", `Path("/tmp/prices")`, "tmp_path"},
			want:    "rewritten helper of test_due",
		},
	})
	scriptStore := replacing(t, scriptShop, "    expect(due", "    open({ dir: \"out\", owner: \"Zoë\" });\n    expect(due")
	checkEdits(t, scriptStore, []editRow{
		{name: "in a TypeScript field", replace: []string{`"out"`, "os.tmpdir()"}, want: "rewritten test of is a fifth"},
	})
	rustStore := replacing(t, rustShop, "        assert_eq!(due(500)", "        let store = open();\n        assert_eq!(due(500)",
		"    #[test]", "    fn open() -> Store {\n        Store::with_dir(\"target\")\n    }\n\n    #[test]")
	checkEdits(t, rustStore, []editRow{
		{
			name: "through a Rust helper",
			replace: []string{
				`"target"`, "scratch()",
				"    #[test]", "    fn scratch() -> &'static str {\n        env!(\"CARGO_TARGET_TMPDIR\")\n    }\n\n    #[test]",
			},
			want: "rewritten helper of is_a_fifth",
		},
	})
}

func TestAnEnvironmentVariablesNameCountsOnlyWithAConstantValue(t *testing.T) {
	for setting, want := range map[string]string{
		`monkeypatch.setenv("SHOP", str(folder))`: "",
		`os.environ["SHOP"] = folder`:             "",
		`monkeypatch.setenv("SHOP", "exact")`:     " drops SHOP, exact",
		`os.environ["SHOP"] = "1"`:                " drops SHOP",
		`assert os.environ["SHOP"] == folder`:     " drops SHOP",
	} {
		line := "    " + setting + "\n"
		base := replacing(t, pythonShop, "    assert due(35)", line+"    assert due(35)")
		checkEdits(t, base, []editRow{{name: setting, replace: []string{line, ""}, want: "rewritten test of test_due" + want}})
	}
}

func TestAStringThatIsJoinedFromPartsIsStillThere(t *testing.T) {
	const rewritten = "rewritten test of test_due"
	const assertion = `    assert label("net", "due") == "netdue"`
	base := replacing(t, pythonShop, "    assert due(35) in [7, 8]", assertion)
	checkEdits(t, base, []editRow{
		{name: "from constants", replace: []string{`"netdue"`, `"net" + "due"`}, want: rewritten},
		{
			name:    "from a variable",
			replace: []string{`"netdue"`, `net + "due"`, "    assert label", "    net = \"net\"\n    assert label"},
			want:    rewritten,
		},
		{name: "the parts are only arguments", replace: []string{` == "netdue"`, ""}, want: rewritten + " drops netdue"},
		{name: "they are joined otherwise", replace: []string{`"netdue"`, `"due" + "net"`}, want: rewritten + " drops netdue"},
	})
}

func TestAnArgumentMayBeConvertedToItsParametersNewType(t *testing.T) {
	rustStore := replacing(t, rustShop, "cents: u32", "file: &PathBuf", "due(500)", `due(&"Cart".into())`)
	checkEdits(t, rustStore, []editRow{
		{name: "a path", replace: []string{"PathBuf", "Path", `&"Cart".into()`, `Path::new("Cart")`}, want: "followed test of is_a_fifth"},
		{name: "no type has changed", replace: []string{`&"Cart".into()`, `Path::new("Cart")`}, want: "rewritten test of is_a_fifth"},
		{
			name:    "the input is worked on",
			replace: []string{"PathBuf", "Path", `&"Cart".into()`, `Path::new("Cart".to_lowercase())`},
			want:    "rewritten test of is_a_fifth",
		},
		{
			name:    "the input is another",
			replace: []string{"PathBuf", "Path", `&"Cart".into()`, `Path::new("cart")`},
			want:    "rewritten test of is_a_fifth drops Cart",
		},
	})
	goStore := replacing(t, goShop, "l Line) int", "l Line, name string) int", "r.cents})", `r.cents}, "Zoë")`)
	checkEdits(t, goStore, []editRow{
		{name: "bytes", replace: []string{"name string", "name []byte", `"Zoë"`, `[]byte("Zoë")`}, want: "followed test of TestDue"},
		{
			name:    "a function that is named like a new parameter",
			replace: []string{"name string", "name string, trim bool", `"Zoë"`, `trim("Zoë"), true`},
			want:    "rewritten test of TestDue",
		},
	})
}
