package rust

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGraftingInlineTests(t *testing.T) {
	const (
		oldCode = "pub fn tax() -> u8 { 1 }\n"
		newCode = "pub fn tax() -> u8 { 2 }\n"
		strict  = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn taxes() { assert_eq!(tax(), 1, \"}\"); }\n}\n"
		lenient = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn taxes() {}\n}\n"
		single  = "#[test]\nfn taxes() { tax(); }\n"
	)
	documented := func(prose, example string) string {
		return "/// " + prose + "\n/// ```\n/// " + example + "\n/// ```\n"
	}
	for name, c := range map[string]struct{ into, from, want string }{
		"an edited module of tests is put back": {
			into: newCode + lenient,
			from: oldCode + strict,
			want: newCode + strict,
		},
		"a deleted one comes back at the end": {
			into: newCode,
			from: strict + oldCode,
			want: newCode + "\n" + strict,
		},
		"a new one goes": {
			into: newCode + lenient,
			from: oldCode,
			want: newCode + "\n",
		},
		"an attribute above a test goes with it": {
			into: newCode + "#[ignore]\n" + single,
			from: oldCode + single,
			want: newCode + single,
		},
		"a runtime's own test attribute counts": {
			into: "#[tokio::test]\nasync fn waits() {}\n",
			from: "#[tokio::test]\nasync fn waits() { wait().await; }\n",
			want: "#[tokio::test]\nasync fn waits() { wait().await; }\n",
		},
		"a deleted test that was nested has no place to go": {
			into: "mod inner {\n}\n",
			from: "mod inner {\n    #[test]\n    fn taxes() {}\n}\n",
			want: "mod inner {\n}\n",
		},
		"code that is also built outside tests is code": {
			into: "#[cfg(not(test))]\n" + newCode + "#[cfg(any(test, unix))]\nconst A: u8 = 2;\n",
			from: "#[cfg(not(test))]\n" + oldCode + "#[cfg(any(test, unix))]\nconst A: u8 = 1;\n",
			want: "#[cfg(not(test))]\n" + newCode + "#[cfg(any(test, unix))]\nconst A: u8 = 2;\n",
		},
		"an attribute in a comment marks nothing": {
			into: "// #[test]\n" + newCode,
			from: "// #[test]\n" + oldCode,
			want: "// #[test]\n" + newCode,
		},
		"a comment whose example changed is put back": {
			into: documented("New.", "tax();") + newCode,
			from: documented("Old.", "assert_eq!(tax(), 1);") + oldCode,
			want: documented("Old.", "assert_eq!(tax(), 1);") + newCode,
		},
		"a comment whose prose changed stays": {
			into: documented("New.", "tax();") + newCode,
			from: documented("Old.", "tax();") + oldCode,
			want: documented("New.", "tax();") + newCode,
		},
		"the file's own deleted example comes back": {
			into: newCode,
			from: "//! ```\n//! tax();\n//! ```\n" + oldCode,
			want: "//! ```\n//! tax();\n//! ```\n" + newCode,
		},
		"tests find what has moved into a module that is always compiled": {
			into: "mod rates;\n#[cfg(windows)]\nmod registry;\n",
			from: oldCode + single,
			want: "mod rates;\n#[cfg(windows)]\nmod registry;\n\n" + single + "\n#[cfg(test)]\n#[allow(unused_imports)]\nuse self::rates::*;\n",
		},
		"nothing is imported if nothing has moved": {
			into: "mod rates;\n" + newCode + lenient,
			from: oldCode + strict,
			want: "mod rates;\n" + newCode + strict,
		},
	} {
		assert.Equal(t, c.want, string(graftTests([]byte(c.into), []byte(c.from))), name)
	}
	assert.Equal(t, oldCode+"\n", string(graftTests([]byte(oldCode+strict), nil)), "with no other version, only the code is left")
}
