package rust

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const pondManifest = `[package]
name = "pond"

[features]
default = ["std"]
std = []
json = ["std"]
xml = []
yaml = []
unstable = []
`

var pond = fixture.Files{
	"Cargo.toml": pondManifest,
	"src/lib.rs": "#![cfg_attr(feature = \"unstable\", feature(never_type))]\n",
}

var marsh = fixture.Files{
	"Cargo.toml":         "[package]\nname = \"marsh\"\n[features]\nwet = []\n[workspace]\nmembers = [\"parts/*\"]\n",
	"src/lib.rs":         "",
	"parts/a/Cargo.toml": "[package]\nname = \"a\"\n[features]\nx = []\n",
	"parts/a/src/lib.rs": "",
	"parts/b/Cargo.toml": "[package]\nname = \"b\"\n[features]\ny = []\n",
	"parts/b/src/lib.rs": "",
}

// withCI adds a workflow of one job. A step is a command, or YAML in braces.
func withCI(files fixture.Files, steps ...string) fixture.Files {
	workflow := "jobs:\n  all:\n    runs-on: ubuntu-latest\n    env: {EXTRAS: json xml}\n    steps:\n"
	for _, step := range steps {
		if !strings.HasPrefix(step, "{") {
			step = "run: " + step
		}
		workflow += "      - " + step + "\n"
	}
	return files.With(fixture.Files{".github/workflows/ci.yml": workflow})
}

func commands(checks []contracts.Check) (lines []string) {
	for _, check := range checks {
		lines = append(lines, strings.Join(check.Command, " "))
	}
	return lines
}

func TestSuitesFollowTheProjectsCI(t *testing.T) {
	for name, c := range map[string]struct {
		files         fixture.Files
		want, omitted []string
	}{
		"without CI the whole workspace is tested": {files: marsh, want: []string{"cargo test --workspace"}},
		"default members are kept to": {
			files: marsh.With(fixture.Files{"Cargo.toml": marsh["Cargo.toml"] + "default-members = [\"parts/a\"]\n"}),
			want:  []string{"cargo test"},
		},
		"a set that another covers is not run": {
			files: withCI(pond, "cargo test -v", "cargo test -F json", `cargo test --features "$EXTRAS"`, "cargo test --no-default-features --lib"),
			want:  []string{"cargo test", "cargo test --features=json,xml", "cargo test --no-default-features --lib"},
		},
		"the default features are not tested where the CI never does": {
			files: withCI(pond, "cargo nextest run --profile ci --features=json"),
			want:  []string{"cargo test --features=json"},
		},
		"nor where it runs only the doctests with them": {
			files: withCI(pond, "cargo test --doc", "cargo test --features=json"),
			want:  []string{"cargo test --features=json"},
		},
		"one test file is not the whole suite": {
			files: withCI(pond, "cargo test --features xml --test feed"),
			want:  []string{"cargo test --workspace", "cargo test --features=xml --test=feed"},
		},
		"too many sets are joined": {
			files: withCI(pond, "cargo test", "cargo test -F json", "cargo test -F xml", "cargo test -F yaml"),
			want:  []string{"cargo test", "cargo test --features=json,xml,yaml"},
		},
		"a fourth set that cannot be joined is reported": {
			files: withCI(pond, "cargo test", "cargo test -F json", "cargo test -F xml", "cargo test -F yaml").With(fixture.Files{
				"src/lib.rs": `#[cfg(all(feature = "xml", feature = "yaml"))] compile_error!("one");
					#[cfg(all(feature = "json", any(feature = "xml", feature = "yaml")))] compile_error!("one");`,
			}),
			want:    []string{"cargo test", "cargo test --features=json", "cargo test --features=xml"},
			omitted: []string{"cargo test --features=yaml"},
		},
		"another toolchain or platform is reported if it tests more": {
			files:   withCI(pond, "cargo test", "cargo miri test", "cargo +nightly test -F unstable", "cargo test -F xml --target wasm32-wasip1"),
			want:    []string{"cargo test"},
			omitted: []string{"cargo test --features=unstable", "cargo test --features=xml --target=wasm32-wasip1"},
		},
		"a feature can be unstable in another member": {
			files: withCI(marsh, "cargo test", "cargo test -F wet").With(fixture.Files{
				"Cargo.toml":         strings.Replace(marsh["Cargo.toml"], "[]", `["a/x"]`, 1) + "[dependencies]\na = { path = \"parts/a\" }\n",
				"parts/a/src/lib.rs": "#![cfg_attr(feature = \"x\", feature(never_type))]\n",
			}),
			want:    []string{"cargo test"},
			omitted: []string{"cargo test --features=wet"},
		},
		"a pinned nightly can test unstable features": {
			files: withCI(pond, "cargo test --all-features").With(fixture.Files{"rust-toolchain.toml": "[toolchain]\r\nchannel = \"nightly\"\r\n"}),
			want:  []string{"cargo test --all-features"},
		},
		"cargo-hack comes to its widest set": {
			files: withCI(pond, "cargo hack test --feature-powerset --exclude-features unstable,yaml"),
			want:  []string{"cargo test", "cargo test --features=json,std,xml"},
		},
		"members that are tested one by one are joined": {
			files: withCI(marsh, "cargo test", "cargo test -p a", "cargo test -p a -F x", "cd parts/b && cargo test -F y"),
			want:  []string{"cargo test --package=a --package=marsh", "cargo test --package=a --package=b --features=a/x,b/y"},
		},
		"tests that must not run together do not": {
			files: withCI(pond, "cargo test --release -- --nocapture --test-threads 1"),
			want:  []string{"cargo test --release -- --test-threads=1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			tree := c.files.Tree()
			assert.Equal(t, c.want, commands(lists.Only(checks(tree), func(check contracts.Check) bool { return check.Tests })))
			_, omitted := readLayout(tree, ".").suites(automatedCalls(tree))
			var subjects []string
			for _, omission := range omitted {
				subjects = append(subjects, omission.Subject)
			}
			assert.Equal(t, c.omitted, subjects)
		})
	}
}

func TestLintersRejectOnlyWhereTheyAreEnforced(t *testing.T) {
	const clippy, format = 1, 2
	configured := pond.With(fixture.Files{"clippy.toml": "", "rustfmt.toml": ""})
	for name, c := range map[string]struct {
		files    fixture.Files
		check    int
		enforced string
	}{
		"clippy with nothing":           {pond, clippy, ""},
		"clippy that the CI leaves out": {withCI(configured, "cargo test"), clippy, ""},
		"clippy that may fail":          {withCI(pond, "{run: cargo clippy, continue-on-error: true}"), clippy, ""},
		"clippy with only its file":     {configured, clippy, "cargo clippy --workspace --tests -- -D warnings"},
		"clippy with only its table": {
			pond.With(fixture.Files{"Cargo.toml": pondManifest + "[lints.clippy]\nunwrap_used = \"warn\"\n"}), clippy,
			"cargo clippy --workspace --tests -- -D warnings",
		},
		"clippy with the CI's flags": {
			withCI(pond, "RUSTFLAGS=-Dwarnings cargo clippy --all-targets -F json -- -A clippy::style"), clippy,
			"cargo clippy --features=json --all-targets -- -A clippy::style -D warnings",
		},
		"clippy at the CI's version":     {withCI(pond, "{uses: dtolnay/rust-toolchain@1.70.0}", "cargo clippy"), clippy, "cargo +1.70.0 clippy"},
		"clippy on today's nightly":      {withCI(pond, "{uses: dtolnay/rust-toolchain@clippy}", "cargo clippy"), clippy, ""},
		"rustfmt with only its file":     {configured, format, "cargo fmt --all -- --check -l"},
		"rustfmt that the CI leaves out": {withCI(configured, "cargo test"), format, ""},
		"rustfmt that only rewrites":     {withCI(pond, "cargo fmt"), format, ""},
		"rustfmt on nightly":             {withCI(pond, "cargo +nightly fmt --all --check"), format, "cargo +nightly fmt --all -- --check -l"},
		"rustfmt as a hook": {
			pond.With(fixture.Files{".pre-commit-config.yaml": "repos: [{hooks: [{id: fmt}]}]"}), format, "cargo fmt --all -- --check -l",
		},
	} {
		t.Run(name, func(t *testing.T) {
			check := checks(c.files.Tree())[c.check]
			assert.True(t, check.Linter)
			require.Equal(t, c.enforced != "", check.Required && !check.Unenforced)
			if c.enforced != "" {
				assert.Equal(t, c.enforced, strings.Join(check.Command, " "))
			}
		})
	}
}

func TestClippyFloatsUnlessItsVersionIsNamed(t *testing.T) {
	assert.True(t, checks(withCI(pond, "cargo +stable clippy").Tree())[1].Floating)
	assert.False(t, checks(withCI(pond, "cargo +1.80 clippy").Tree())[1].Floating)
}

func TestARecipeReplacesWhatTheCISays(t *testing.T) {
	tree := withCI(pond, "cargo test", "cargo test -F xml").Tree()
	for want, recipe := range map[string]contracts.Recipe{
		"cargo test --features=json":                      {Features: []string{"json"}},
		"cargo test --features=json,yaml --lib --release": {Test: "cargo test -q --release --lib -F yaml", Features: []string{"json"}},
		"sh -c cargo test && ./more.sh":                   {Test: "cargo test && ./more.sh"},
		"sh -c cargo test parser":                         {Test: "cargo test parser"},
	} {
		recipe.Dir = "."
		all, err := configure(tree, recipe)
		require.NoError(t, err)
		assert.Equal(t, []string{want}, commands(lists.Only(all, func(check contracts.Check) bool { return check.Tests })))
	}
	_, err := configure(tree, contracts.Recipe{Dir: ".", Features: []string{"jsno"}})
	require.ErrorContains(t, err, `"jsno"`)
	_, err = configure(tree, contracts.Recipe{Dir: ".", Tags: []string{"json"}})
	require.ErrorContains(t, err, "takes features")
}

func TestTheChecksOfAnOpenGoalMeasureWhatTheyDid(t *testing.T) {
	stored := func(command string) invocation {
		return parseInvocation(upgraded(contracts.Check{Command: strings.Fields(command)}).Command)
	}
	test := stored("cargo build --workspace --keep-going --message-format=json --tests")
	assert.Equal(t, invocation{verb: "test", workspace: true, targets: []string{"--tests", "--doc"}}, test)
	assert.True(t, deniesWarnings(stored("cargo clippy --workspace --keep-going --message-format=json --tests")))
	assert.Equal(t, invocation{verb: "check", workspace: true}, stored("cargo check --workspace --keep-going --message-format=json"))
}
