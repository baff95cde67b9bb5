package rust

import (
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sensortest"
)

const (
	library  = `{"name":"m","kind":["lib"],"src_path":"/w/src/lib.rs","test":true,"doctest":true}`
	metadata = `{"packages":[{"name":"m","manifest_path":"/w/Cargo.toml","targets":[` + library + `]}]}`
	built    = `{"reason":"compiler-artifact","target":` + library + `,"profile":{"test":true},"executable":"/t/m"}` + "\n" + finished
	finished = `{"reason":"build-finished","success":true}` + "\n"
	running  = finished + "     Running unittests src/lib.rs (/t/m)\n"
	passed   = running + "running 0 tests\ntest result: ok. 0 passed\n"
)

func fuzz(f *testing.F, check, source, want string, outputs ...string) {
	sensortest.FuzzStock(f, Language(), check, sensortest.Sample{
		Files: fixture.Files{"Cargo.toml": "", "src/lib.rs": source + "#[test]\nfn a() {}\n"}, Silent: check == "cargo-fmt",
		Before: outputs[:len(outputs)-1], Output: outputs[len(outputs)-1], Want: want,
	})
}

func FuzzMetadata(f *testing.F) { fuzz(f, "cargo-check", "", `"dark":true`, metadata) }

func FuzzCheck(f *testing.F) {
	const message = `{"level":"error","code":{"code":"E0425"},"message":"cannot find value ` + "`x`" + ` in this scope",` +
		`"spans":[{"file_name":"src/lib.rs","line_start":2,"is_primary":true}]}`
	output := `{"reason":"compiler-message","target":` + library + `,"message":` + message + "}\n" + finished
	fuzz(f, "cargo-check", "", `"missing":"x"`, metadata, output)
}

func FuzzFormat(f *testing.F) {
	fuzz(f, "cargo-fmt", "", `"class":"format"`, metadata, "/w/src/lib.rs\n")
}

func FuzzTest(f *testing.F) {
	fuzz(f, "cargo-test", "", `"id":"m::a","status":"failed","unit":"m","path":"src/lib.rs","line":2`, metadata, built,
		running+"running 1 test\na child's wordstest a ... FAILED\n\nfailures:\n\n---- a stdout ----\nno\n\ntest result: FAILED. 0 passed\n")
}

func FuzzDoctest(f *testing.F) {
	fuzz(f, "cargo-test", "//! ```\n//! b();\n//! ```\n", `"id":"m/doc::src/lib.rs#1","status":"failed"`, metadata, built,
		passed+"   Doc-tests m\nrunning 1 test\ntest src/lib.rs - (line 1) ... FAILED\n\nfailures:\n\n"+
			"---- src/lib.rs - (line 1) stdout ----\nno\n\ntest result: FAILED. 0 passed\n")
}
