package python

import (
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sensortest"
)

func fuzz(f *testing.F, check, want, output string) {
	files := fixture.Files{"pyproject.toml": "[tool.ruff.format]\n[tool." + check + "]\n", "test_a.py": "def test_a():\n    assert 0\n"}
	if check == "ruff" {
		files["pyproject.toml"] = "[tool.ruff]\n"
	}
	sensortest.FuzzStock(f, Language(), check, sensortest.Sample{Files: files, Output: output, Want: want, Silent: check == "ruff-format"})
}

func FuzzSyntax(f *testing.F) {
	const output = `{"kind": "syntax", "path": "/w/test_a.py", "line": 1, "text": "expected ':'"}` + "\n" + `{"kind": "end"}` + "\n"
	fuzz(f, "py-syntax", `"class":"syntax"`, output)
}

func FuzzRuff(f *testing.F) {
	const output = `{"code":"F821","filename":"/w/test_a.py","location":{"column":1,"row":2},"message":"Undefined name ` + "`x`\"}\n"
	fuzz(f, "ruff", `"missing":"x"`, output)
}

func FuzzFormat(f *testing.F) {
	fuzz(f, "ruff-format", `"class":"format"`, "--- test_a.py\n+++ test_a.py\n@@ -1 +1 @@\n-a\n+b\n")
}

func FuzzMypy(f *testing.F) {
	const output = "test_a.py:2:5: error: Unsupported operand  [operator]\nFound 1 error in 1 file (checked 1 source file)\n"
	fuzz(f, "mypy", `"line":2,"symbol":"test_a"`, output)
}

func FuzzPyright(f *testing.F) {
	const output = `{"generalDiagnostics":[{"file":"/w/test_a.py","severity":"error","message":"no",` +
		`"range":{"start":{"line":1,"character":4}}}],"summary":{"errorCount":1}}`
	fuzz(f, "pyright", `"line":2,"symbol":"test_a"`, output)
}

func FuzzPytest(f *testing.F) {
	fuzz(f, "pytest", `"id":"test_a.py::test_a[1]","status":"failed","unit":"test_a.py","parent":"test_a.py::test_a"`,
		`{"kind": "command", "text": "python -m pytest"}
{"kind": "began"}
{"kind": "uncollected", "path": "/w/test_b.py", "text": "E   ImportError: cannot import name 'x'"}
{"kind": "collected", "id": "test_a.py::test_a[1]", "path": "/w/test_a.py", "line": 1}
{"kind": "listed"}
{"kind": "started", "id": "test_a.py::test_a[1]"}
{"kind": "failed", "id": "test_a.py::test_a[1]", "text": "assert 0"}
{"kind": "exited", "status": 1}
`)
}
