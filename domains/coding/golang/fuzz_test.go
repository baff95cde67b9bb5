package golang

import (
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sensortest"
)

func fuzz(f *testing.F, check string, silent bool, want, output string) {
	sensortest.FuzzStock(f, Language(), check, sensortest.Sample{
		Files: fixture.Files{
			"go.mod":    "module m\n",
			"a.go":      "package m\nfunc  A() {}\n",
			"a_test.go": "package m\nfunc TestA(t *testing.T) {}\n",
		},
		Before: []string{`{"ImportPath":"m","Dir":"/w","Name":"m","GoFiles":["a.go"],"TestGoFiles":["a_test.go"]}`},
		Output: output, Want: want, Silent: silent,
	})
}

func FuzzBuild(f *testing.F) {
	fuzz(f, "go-build", true, `"path":"a.go","line":2,"symbol":"A","message":"undefined: x","missing":"x"`,
		`{"ImportPath":"m","Action":"build-output","Output":"# m\n./a.go:2:12: undefined: x\n"}
{"ImportPath":"m","Action":"build-fail"}
`)
}

func FuzzVet(f *testing.F) {
	const output = "{\n\t\"m\": {\"printf\": [{\"posn\": \"/w/a.go:2:1\", \"message\": \"wrong verb\"}]}\n}\n"
	fuzz(f, "go-vet", false, `"message":"printf: wrong verb"`, output)
}

func FuzzFormat(f *testing.F) { fuzz(f, "go-fmt", true, `"class":"format"`, "/w/a.go\n") }

func FuzzTest(f *testing.F) {
	fuzz(f, "go-test", false, `"id":"m.TestA","status":"failed"`, `{"Action":"start","Package":"m"}
{"Action":"run","Package":"m","Test":"TestA"}
{"Action":"output","Package":"m","Test":"TestA","Output":"    a_test.go:2: no\n"}
{"Action":"fail","Package":"m","Test":"TestA"}
{"Action":"fail","Package":"m"}
`)
}
