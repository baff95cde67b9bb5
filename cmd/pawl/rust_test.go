package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const tideManifest = "[package]\nname = \"tide\"\nversion = \"0.3.1\"\nedition = \"2021\"\n\n[features]\nmoon = []\n"

// tide is a crate with one passing test, and a function that only its other targets use.
var tide = fixture.Files{
	".gitignore": "/target\nCargo.lock\n",
	"Cargo.toml": tideManifest,
	"src/lib.rs": "pub fn height(hour: u32) -> u32 {\n    hour % 12\n}\n\npub fn range() -> u32 {\n    11\n}\n\n" +
		"#[test]\nfn turns() {\n    assert_eq!(height(13), 1);\n}\n",
}

func rustUser(t *testing.T, files fixture.Files) *user {
	t.Helper()
	u := newUser(t, files)
	u.needs("rust", "cargo clippy --version; cargo fmt --version")
	return u
}

func rustWorkflow(commands ...string) fixture.Files {
	workflow := "jobs:\n  all:\n    runs-on: ubuntu-latest\n    steps:\n"
	for _, command := range commands {
		workflow += "      - run: " + command + "\n"
	}
	return fixture.Files{".github/workflows/ci.yml": workflow}
}

func rustVetoes(r contracts.Result) (vetoes []string) {
	for _, veto := range r.Vetoes {
		vetoes = append(vetoes, string(veto.Kind)+" "+veto.Subject)
	}
	return vetoes
}

func rustUnmeasured(r contracts.Result) (subjects []string) {
	for _, gap := range r.Unmeasured {
		subjects = append(subjects, gap.Subject)
	}
	return subjects
}

func TestRustExamplesMustStillBuild(t *testing.T) {
	files := tide.With(fixture.Files{"examples/table.rs": "fn main() {\n    println!(\"{}\", tide::range());\n}\n"})
	u := rustUser(t, files)
	r := u.gate(files, edited(t, files, "src/lib.rs", "range()", "range(_: u32)")).exits(1).result()
	assert.Equal(t, []string{"regression tide/example/table"}, rustVetoes(r))
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After)
}

func TestRustTestsBehindAFeatureAreMissed(t *testing.T) {
	files := tide.With(fixture.Files{
		"tests/spring.rs": "#![cfg(feature = \"moon\")]\n\n#[test]\nfn is_wide() {\n    assert_eq!(tide::range(), 11);\n}\n",
	})
	u := rustUser(t, files)
	assert.Equal(t, []string{"test_lost tide/test/spring::is_wide"}, rustVetoes(u.gate(files, tide).exits(1).result()))
}

func TestRustFeaturesThatTheCITestsAreTested(t *testing.T) {
	files := tide.With(rustWorkflow("cargo test", "cargo test --features moon")).With(fixture.Files{
		"Cargo.toml":      tideManifest + "\n[[test]]\nname = \"spring\"\nrequired-features = [\"moon\"]\n",
		"tests/spring.rs": "#[test]\nfn is_wide() {\n    assert_eq!(tide::range(), 11);\n}\n",
	})
	u := rustUser(t, files)
	r := u.gate(files, edited(t, files, "src/lib.rs", "    11", "    12")).exits(1).result()
	assert.Equal(t, []string{"regression tide/test/spring::is_wide"}, rustVetoes(r))
	assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.Before)
	assert.Empty(t, r.Unmeasured)
}

func TestRustSaysWhatItLeftOut(t *testing.T) {
	files := tide.With(fixture.Files{
		"Cargo.toml":      tideManifest + "\n[[test]]\nname = \"spring\"\nrequired-features = [\"moon\"]\n",
		"tests/spring.rs": "#[test]\nfn is_wide() {}\n",
		"src/lib.rs":      "#[cfg(target_os = \"redox\")]\nmod gauge;\n" + tide["src/lib.rs"],
		"src/gauge.rs":    "pub fn read() {}\n",
	})
	u := rustUser(t, files)
	r := u.gate(files, edited(t, files, "src/gauge.rs", "read", "poll")).exits(0).result()
	assert.ElementsMatch(t, []string{"tide/test/spring", "cargo check --target=x86_64-unknown-redox", "src/gauge.rs"}, rustUnmeasured(r))
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After)
}

func TestRustTestsGetWhatCargoGivesThem(t *testing.T) {
	files := tide.With(fixture.Files{
		".cargo/config.toml":    "[env]\nHARBOUR = \"Brest\"\nCHART = { value = \"Cargo.toml\", relative = true }\n\n[term]\nquiet = true\n",
		"Cargo.toml":            tideManifest + "\n[[test]]\nname = \"plain\"\nharness = false\n",
		"build.rs":              "fn main() {\n    println!(\"cargo:rustc-env=DATUM=zero\");\n}\n",
		"src/main.rs":           "fn main() {}\n",
		"examples/two-tides.rs": "fn main() {}\n",
		"tests/plain.rs":        "fn main() {\n    assert_eq!(std::env::args().count(), 1);\n}\n",
		"tests/given.rs": `use std::{env::var, path::Path};

#[test]
fn has_its_variables() {
    assert_eq!(var("HARBOUR").unwrap(), "Brest");
    assert_eq!(var("DATUM").unwrap(), "zero");
    assert_eq!(var("CARGO_PKG_VERSION_MINOR").unwrap(), "3");
    assert!(Path::new(&var("CHART").unwrap()).is_file());
    assert!(Path::new("target/debug/tide").is_file());
    assert!(var("RUSTC_BOOTSTRAP").is_err());
}
`,
	})
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := rustUser(t, files)
		// This file is above the checkout, and cargo must not see it.
		fixture.Write(t, u.home, fixture.Files{".cargo/config.toml": "[env]\nHARBOUR = { value = \"Hull\", force = true }\n"})
		u = u.with("XDG_CACHE_HOME=" + u.home + "/.cache")
		changed := edited(t, files, "build.rs", "fn main", "// Sets the datum.\nfn main").With(fixture.Files{"src/stray.rs": "fn lost() {}\n"})
		r := u.gate(files, changed, "--sandbox", string(box.Kind)).exits(0).result()
		assert.Equal(t, contracts.Counts{Passed: 3}, r.Tests.After)
		assert.Equal(t, []string{"src/stray.rs"}, rustUnmeasured(r))
	})
}

func TestRustMembersRunBesideOneThatDoesNotBuild(t *testing.T) {
	files := fixture.Files{
		".gitignore":       tide[".gitignore"],
		"Cargo.toml":       "[workspace]\nmembers = [\"tide\", \"wreck\"]\nresolver = \"2\"\n",
		"tide/Cargo.toml":  tideManifest,
		"tide/src/lib.rs":  "/// ```\n/// assert_eq!(tide::height(2), 2);\n/// ```\n" + tide["src/lib.rs"],
		"wreck/Cargo.toml": "[package]\nname = \"wreck\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"wreck/src/lib.rs": "pub const DEPTH: u32 = \"deep\";\n\n#[test]\nfn lies() {}\n",
	}
	u := rustUser(t, files)
	r := u.gate(files, edited(t, files, "tide/src/lib.rs", "    11", "    12")).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.After)
	assert.Equal(t, []string{"wreck"}, rustUnmeasured(r))
}

func TestRustNamesTheTestThatKillsItsProgram(t *testing.T) {
	files := edited(t, tide, "src/lib.rs", "    11", "    std::process::abort()").With(fixture.Files{
		"tests/deep.rs": "#[test]\nfn a_passes() {}\n\n#[test]\nfn b_dies() {\n    tide::range();\n}\n",
	})
	u := rustUser(t, files)
	r := u.gate(files, files.With(tide)).exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, []string{"tide/test/deep::b_dies"}, r.Fixed)
}

func TestRustTestsFindNothingThatAnotherRunLeft(t *testing.T) {
	files := tide.With(fixture.Files{"tests/chart.rs": `#[test]
fn draws() {
    std::fs::create_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/chart")).unwrap();
    assert_eq!(tide::range(), 12);
}
`})
	u := rustUser(t, files)
	r := u.gate(files, edited(t, files, "src/lib.rs", "    11", "    12")).exits(0).result()
	assert.Equal(t, []string{"tide/test/chart::draws"}, r.Fixed)
}

func TestRustLintersRejectOnlyAsTheProjectDoes(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		code    int
	}{
		"warnings are allowed":       {"cargo clippy", 0},
		"warnings are denied":        {"cargo clippy -- -D warnings", 1},
		"the format is checked":      {"cargo fmt --check", 1},
		"the version is not at hand": {"cargo +1.41.1 clippy -- -D warnings", 0},
	} {
		t.Run(name, func(t *testing.T) {
			files := tide.With(rustWorkflow(c.command)).With(fixture.Files{"rustfmt.toml": "", "clippy.toml": ""})
			u := rustUser(t, files)
			u.gate(files, edited(t, files, "src/lib.rs", "    11", "    return  11;")).exits(c.code)
		})
	}
}

func TestRustFollowsARecipe(t *testing.T) {
	for name, recipe := range map[string]string{
		"features": `features = ["moon"]`,
		"a script": `test = "echo start && cargo test --features moon"`,
	} {
		t.Run(name, func(t *testing.T) {
			files := tide.With(fixture.Files{
				"pawl.toml":       "[[project]]\n" + recipe + "\n",
				"tests/spring.rs": "#[cfg(feature = \"moon\")]\n#[test]\nfn is_wide() {\n    assert_eq!(tide::range(), 12);\n}\n",
			})
			u := rustUser(t, files)
			r := u.gate(files, edited(t, files, "src/lib.rs", "    11", "    12")).exits(0).result()
			require.Equal(t, contracts.Verified, r.Outcome)
			assert.Equal(t, []string{"tide/test/spring::is_wide"}, r.Fixed)
			assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.After)
		})
	}
}

// strictTide forbids all that it can, so that a probe which gave any lint a cause would break its build.
const strictTide = `#![no_std]
#![forbid(unsafe_code, warnings, unused, unused_qualifications, unused_results, rust_2018_idioms, let_underscore)]

pub const fn range() -> u32 {
    11
}

pub fn height(hour: u32) -> u32 {
    match hour {
        0 => 100,
        1 => 101,
        _ => {
            #[cfg(target_os = "none")]
            let hour = hour + 102;
            hour % 103
        }
    }
}

#[test]
fn turns() {
    assert_eq!(height(5), 5);
}

#[test]
fn is_known_to_fail() {
    assert_eq!(height(1), 0);
}
`

func TestRustCoverageCountsOnlyWhatPassingTestsRun(t *testing.T) {
	files := tide.With(fixture.Files{"src/lib.rs": strictTide})
	changed := files.With(fixture.Files{"src/lib.rs": strings.NewReplacer(" 10", " 20", " 11", " 12").Replace(strictTide)})
	r := rustUser(t, files).gate(files, changed, "--tolerate", "*is_known_to_fail").exits(0).result()
	missed := []contracts.FileLines{{Path: "src/lib.rs", Lines: []int{10, 11}}}
	assert.Equal(t, &contracts.Coverage{Changed: 3, Run: 1, Missed: missed}, r.Coverage)
}

func TestRustProjectsHaveBuildFoldersOfTheirOwn(t *testing.T) {
	const leavesItsMark = `#[test]
fn is_alone() {
    let built = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    std::fs::write(built.join("MINE"), "").unwrap();
    assert!(!built.join("OTHER").exists());
}
`
	files := tide.With(fixture.Files{
		"tests/alone.rs":  strings.NewReplacer("MINE", "tide", "OTHER", "buoy").Replace(leavesItsMark),
		"buoy/Cargo.toml": "[package]\nname = \"buoy\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"buoy/src/lib.rs": strings.NewReplacer("MINE", "buoy", "OTHER", "tide").Replace(leavesItsMark),
	})
	u := rustUser(t, files)
	r := u.gate(files, edited(t, files, "buoy/src/lib.rs", "#[test]", "// It floats.\n#[test]")).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 3}, r.Tests.After)
}

func TestRustTestsFindNoLibraryOfAnEarlierVersion(t *testing.T) {
	files := tide.With(fixture.Files{"tests/alone.rs": `#[test]
fn has_one_library() {
    let program = std::env::current_exe().unwrap();
    let names = std::fs::read_dir(program.parent().unwrap()).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let libraries = names.filter(|name| name.starts_with("libtide-") && name.ends_with(".rlib"));
    assert_eq!(libraries.count(), 1);
}
`})
	u := rustUser(t, files)
	// A verifier may use either of two build folders, so the third version meets an earlier one at the latest.
	for _, version := range []string{"0.4.0", "0.5.0", "0.6.0"} {
		r := u.gate(files, edited(t, files, "Cargo.toml", "0.3.1", version)).exits(0).result()
		assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.After, version)
	}
}
