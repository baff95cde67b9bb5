package speed

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// sample is a generated project in one language. Its function halve divides by three, and a fix mends that and adds a test.
type sample struct {
	language string
	// files returns the project without halve. Work sets how long each of its parts' tests computes.
	files func(work int) fixture.Files
	// source is the path of halve, and template is its text, with places for a revision's number and the divisor.
	source, template string
	// newTest is the test that the fix adds.
	newTest fixture.Files
	// install and checks are the shell commands with which a person would set the project up and check it.
	install, checks string
}

// parts is the number of packages or modules in a sample.
const parts = 12

// halve returns the function at some revision. Each round has its own, so that no compiler has seen it before.
func (s sample) halve(revision, divisor int) fixture.Files {
	return fixture.Files{s.source: fmt.Sprintf(s.template, revision, divisor)}
}

func (s sample) base(work int) fixture.Files { return s.files(work).With(s.halve(0, 3)) }

func (s sample) fix(revision int) fixture.Files { return s.halve(revision, 2).With(s.newTest) }

// withParts adds some files for each part. In their names and texts, PART stands for its number, and WORK for the work.
func withParts(files, part fixture.Files, work int) fixture.Files {
	for i := range parts {
		fill := strings.NewReplacer("PART", fmt.Sprintf("%02d", i), "WORK", fmt.Sprint(work))
		for name, text := range part {
			files[fill.Replace(name)] = fill.Replace(text)
		}
	}
	return files
}

var samples = []sample{goSample, pythonSample, rustSample, typeScriptSample}

var goSample = sample{
	language: "go",
	files: func(work int) fixture.Files {
		files := fixture.Files{"go.mod": "module sample\n\ngo 1.24\n"}
		return withParts(files, fixture.Files{"partPART/sum.go": goSum, "partPART/sum_test.go": goSumTest}, work)
	},
	source:   "part00/halve.go",
	template: "package part00\n\n// Halve is at revision %d.\nfunc Halve(n int) int { return n / %d }\n",
	newTest:  fixture.Files{"part00/halve_test.go": fmt.Sprintf(halveTest, "part00")},
	install:  "go mod download",
	checks:   byHand,
}

const goSum = `package partPART

// Sum adds up the remainders of the numbers below n.
func Sum(n int) (sum int) {
	for i := range n {
		sum += i % 7
	}
	return sum
}
`

const goSumTest = `package partPART

import "testing"

func TestSum(t *testing.T) {
	for range WORK {
		if Sum(7_000_000) != 21_000_000 {
			t.Fail()
		}
	}
}
`

var pythonSample = sample{
	language: "python",
	files: func(work int) fixture.Files {
		files := fixture.Files{"pyproject.toml": pyproject, "sample/__init__.py": ""}
		return withParts(files, fixture.Files{"sample/partPART.py": pythonSum, "tests/test_partPART.py": pythonSumTest}, work)
	},
	source:   "sample/halve.py",
	template: "def halve(n: int) -> int:\n    \"\"\"This is at revision %d.\"\"\"\n    return n // %d\n",
	newTest: fixture.Files{
		"tests/test_halve.py": "from sample.halve import halve\n\n\ndef test_halve() -> None:\n    assert halve(8) == 4\n",
	},
	install: `python3 -m venv "$HOME/venv" && "$HOME/venv/bin/pip" install -q -e '.[dev]'`,
	checks:  `. "$HOME/venv/bin/activate" && ruff check . && mypy sample && pytest -q`,
}

const pyproject = `[project]
name = "sample"
version = "1.0"
optional-dependencies = { dev = ["pytest", "mypy", "ruff"] }

[tool.setuptools]
packages = ["sample"]

[tool.mypy]
files = ["sample"]

[tool.ruff]
line-length = 100
`

const pythonSum = `def total(n: int) -> int:
    return sum(i % 7 for i in range(n))
`

const pythonSumTest = `from sample.partPART import total


def test_total() -> None:
    for _ in range(WORK):
        assert total(140_000) == 420_000
`

var rustSample = sample{
	language: "rust",
	files: func(work int) fixture.Files {
		modules := "pub mod halve;\n"
		for i := range parts {
			modules += fmt.Sprintf("pub mod part%02d;\n", i)
		}
		files := fixture.Files{"Cargo.toml": "[package]\nname = \"sample\"\nversion = \"1.0.0\"\nedition = \"2021\"\n", "src/lib.rs": modules}
		return withParts(files, fixture.Files{"src/partPART.rs": rustSum}, work)
	},
	source:   "src/halve.rs",
	template: "/// This is at revision %d.\npub fn halve(n: u64) -> u64 {\n    n / %d\n}\n",
	newTest:  fixture.Files{"tests/halve.rs": "#[test]\nfn halves() {\n    assert_eq!(sample::halve::halve(8), 4);\n}\n"},
	install:  "cargo fetch",
	checks:   "cargo check && cargo clippy && cargo fmt --check && cargo test",
}

const rustSum = `pub fn sum(n: u64) -> u64 {
    (0..n).map(|i| i % 7).sum()
}

#[test]
fn sums() {
    for _ in 0..WORK {
        assert_eq!(sum(700_000), 2_100_000);
    }
}
`

var typeScriptSample = sample{
	language: "typescript",
	files: func(work int) fixture.Files {
		files := fixture.Files{"package.json": packageJSON, "tsconfig.json": tsconfig}
		return withParts(files, fixture.Files{"src/partPART.ts": typeScriptSum, "test/partPART.test.ts": typeScriptSumTest}, work)
	},
	source:   "src/halve.ts",
	template: "// This is at revision %d.\nexport function halve(n: number): number {\n  return Math.floor(n / %d);\n}\n",
	newTest:  fixture.Files{"test/halve.test.ts": typeScriptHalveTest},
	install:  "npm install --no-audit --no-fund",
	checks:   "node_modules/.bin/tsc --noEmit && node_modules/.bin/vitest run",
}

const packageJSON = `{
  "name": "sample",
  "private": true,
  "type": "module",
  "scripts": { "test": "vitest run" },
  "devDependencies": { "typescript": "^5.9.0", "vitest": "^3.2.0" }
}
`

const tsconfig = `{
  "compilerOptions": { "target": "ES2022", "module": "ESNext", "moduleResolution": "Bundler", "strict": true, "skipLibCheck": true },
  "include": ["src", "test"]
}
`

const typeScriptSum = `export function sum(n: number): number {
  let total = 0;
  for (let i = 0; i < n; i++) total += i % 7;
  return total;
}
`

const typeScriptSumTest = `import { expect, test } from "vitest";
import { sum } from "../src/partPART";

test("sums", () => {
  for (let i = 0; i < WORK; i++) expect(sum(700_000)).toBe(2_100_000);
});
`

const typeScriptHalveTest = `import { expect, test } from "vitest";
import { halve } from "../src/halve";

test("halves", () => {
  expect(halve(8)).toBe(4);
});
`
