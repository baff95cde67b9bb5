package typescript

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/fixture"
)

func TestTheTestScriptIsTakenApart(t *testing.T) {
	for script, want := range map[string]string{
		"vitest watch --coverage --reporter dot":        `vitest run "$@"`,
		"npm run lint && cross-env TZ=UTC npm run unit": `jest --runInBand "$@"`,
		"tsc && TZ=UTC node --test dist/*.test.js":      `tsc >&2; TZ=UTC node --test "$@" dist/*.test.js`,
		"node --import tsx --test --test-reporter spec": `node --import tsx --test "$@"`,
		"pnpm vitest run": `vitest run "$@"`,
		"ava --verbose":   `ava --verbose`,
	} {
		text, err := json.Marshal(manifest{Scripts: map[string]string{"test": script, "lint": "eslint .", "unit": "jest --runInBand --bail"}, DevDependencies: map[string]string{"vitest": "3"}})
		require.NoError(t, err)
		found := checks(fixture.Files{"package.json": "\ufeff" + string(text)}.Tree())
		require.Len(t, found, 1, script)
		assert.Equal(t, want, found[0].Command[2])
	}
}
