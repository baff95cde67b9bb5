package typescript

import (
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sensortest"
)

func fuzz(f *testing.F, check, script, want, output string) {
	sensortest.FuzzStock(f, Language(), check, sensortest.Sample{Output: output, Want: want, Files: fixture.Files{
		"package.json":  `{"scripts": {"test": "` + script + `"}, "devDependencies": {"typescript": "5", "eslint": "9"}}`,
		"tsconfig.json": "{}", "eslint.config.js": "", "a.test.ts": `test("a", () => {})`,
	}})
}

func FuzzTsc(f *testing.F) {
	fuzz(f, "tsc", "", `"missing":"x"`, "a.test.ts(1,2): error TS2304: Cannot find name 'x'.\n/w/a.test.ts\n")
}

func FuzzEslint(f *testing.F) {
	const output = `[{"filePath":"/w/a.test.ts","messages":[{"ruleId":"no-var","severity":2,"message":"No.","line":1}]}]`
	fuzz(f, "eslint", "", `"message":"no-var: No."`, output)
}

func FuzzRunner(f *testing.F) {
	fuzz(f, "jest", "jest", `"status":"failed","unit":"a.test.ts"`, `{"type":"begin","step":0}
{"type":"start"}
{"type":"test","file":"/w/a.test.ts","titles":["a\u0001"],"status":"failed","text":"no"}
{"type":"end"}
|1 failed
{"type":"finish","step":0,"code":1}
`)
}

func FuzzLint(f *testing.F) {
	fuzz(f, "lint", "xo", `"detail":"a.js: no"`, `{"type":"begin","step":0}
|a.js: no
{"type":"finish","step":0,"code":1}
`)
}
