package rust

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestReachFindsWhatGuardsAChange(t *testing.T) {
	lib := func(text string) fixture.Files {
		return pond.With(fixture.Files{"src/lib.rs": pond["src/lib.rs"] + text})
	}
	// The change is to every OLD.
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"code that is always compiled": {files: lib("fn OLD() {}\n#[cfg(feature = \"xml\")]\nfn same() {}\n")},
		"a default feature":            {files: lib("#[cfg(all(test, feature = \"std\"))]\nfn OLD() {}\n")},
		"a feature that the CI tests":  {files: withCI(lib("#[cfg(feature = \"xml\")]\nfn OLD() {}\n"), "cargo test", "cargo test -F xml")},
		"an item": {
			files: lib("#[cfg(feature = \"xml\")]\r\nfn f<A, B>() {\r\n    OLD\r\n}\r\n"),
			want:  []string{"cargo test --features=xml"},
		},
		"a field": {
			files: lib("struct S {\n    #[cfg(feature = \"xml\")]\n    same: u8,\n    #[cfg(feature = \"yaml\")]\n    OLD: u8,\n}\n"),
			want:  []string{"cargo test --features=yaml"},
		},
		"a derived trait": {
			files: lib("#[cfg_attr(feature = \"json\", derive(Serialize))]\nstruct S {\n    OLD: u8,\n}\n"),
			want:  []string{"cargo test --features=json"},
		},
		"modules within modules": {
			files: lib("#[cfg(feature = \"xml\")]\npub mod a {\n    mod b;\n}\n").With(fixture.Files{
				"src/a/b.rs": "#[cfg(any(feature = \"yaml\", docsrs))]\n#[path = \"other.rs\"]\nmod c;\n", "src/a/other.rs": "OLD",
			}),
			want: []string{"cargo test --features=xml,yaml"},
		},
		"a file of tests": {
			files: pond.With(fixture.Files{"tests/feed.rs": "\ufeff#![cfg(feature = \"xml\")]\nOLD"}),
			want:  []string{"cargo test --features=xml"},
		},
		"required features": {
			files: pond.With(fixture.Files{
				"Cargo.toml": pondManifest + "[[example]]\nname = \"show\"\nrequired-features = [\"json\"]\n", "examples/show/main.rs": "OLD",
			}),
			want: []string{"cargo test --features=json"},
		},
		"a default feature that must be off": {
			files: lib("cfg_if! {\n    if #[cfg(feature = \"std\")] {\n        fn f() {}\n    } else {\n        fn OLD() {}\n    }\n}\n"),
			want:  []string{"cargo test --no-default-features"},
		},
		"features that exclude each other": {
			files: lib("#[cfg(all(feature = \"xml\", feature = \"yaml\"))]\ncompile_error!(\"one\");\n" +
				"#[cfg(feature = \"xml\")]\nfn OLD() {}\n#[cfg(feature = \"yaml\")]\nfn OLD() {}\n"),
			want: []string{"cargo test --features=xml", "cargo test --features=yaml"},
		},
		"an unstable feature": {
			files: lib("#[cfg(feature = \"unstable\")]\nfn OLD() {}\n"),
			want:  []string{"cargo +nightly check --features=unstable"},
		},
		"another platform": {
			files: lib("#[cfg(windows)]\nmod pipe;\n").With(fixture.Files{"src/pipe.rs": "OLD"}),
			want:  []string{"cargo check --target=x86_64-pc-windows-gnu --target=x86_64-pc-windows-msvc"},
		},
		"a benchmark": {
			files: pond.With(fixture.Files{"benches/speed.rs": "OLD"}),
			want:  []string{"cargo check --bench=speed"},
		},
		"a member that the CI leaves out": {
			files: withCI(marsh, "cargo test").With(fixture.Files{"parts/b/src/lib.rs": "OLD"}),
			want:  []string{"cargo test --package=b"},
		},
		"an optional dependency": {
			files: pond.With(fixture.Files{
				"Cargo.toml": pondManifest + "fast = [\"dep:ryu\"]\n[dependencies]\nryu = { version = \"OLD\", optional = true }\n",
			}),
			want: []string{"cargo test --features=fast"},
		},
		"a file that no module declares": {files: pond.With(fixture.Files{"src/stray.rs": "OLD"})},
	} {
		t.Run(name, func(t *testing.T) {
			edited := fixture.Files{}
			var changed []string
			for name, text := range c.files {
				edited[name] = strings.ReplaceAll(text, "OLD", "NEW")
				if edited[name] != text {
					changed = append(changed, name)
				}
			}
			assert.Equal(t, c.want, commands(reach(c.files.Tree(), edited.Tree(), checks(c.files.Tree()), changed)))
		})
	}
}

func TestReachFindsWhatGuardedDeletedCode(t *testing.T) {
	base := pond.With(fixture.Files{
		"tests/feed.rs": "#![cfg(feature = \"xml\")]\n",
		"src/lib.rs":    "#[test]\n#[cfg(feature = \"yaml\")]\nfn reads() {}\n",
	})
	more := reach(base.Tree(), pond.Tree(), checks(base.Tree()), []string{"src/lib.rs", "tests/feed.rs"})
	assert.Equal(t, []string{"cargo test --features=xml,yaml"}, commands(more))
	assert.Equal(t, "cargo-test-with-xml-yaml", more[0].ID)
}

func TestReachRunsNoTestThatAChangeHasHidden(t *testing.T) {
	base := pond.With(fixture.Files{"src/lib.rs": "mod feed;\n", "src/feed.rs": "#[test]\nfn reads() {}\n"})
	for library, want := range map[string]string{
		"#[cfg(feature = \"xml\")]\nmod feed;\n":                          "cargo check --features=xml --tests",
		"mod feed;\n#[cfg(feature = \"xml\")]\n#[test]\nfn is_new() {}\n": "cargo test --features=xml",
	} {
		candidate := base.With(fixture.Files{"src/lib.rs": library})
		assert.Equal(t, []string{want}, commands(reach(base.Tree(), candidate.Tree(), checks(base.Tree()), []string{"src/lib.rs"})))
	}
}
