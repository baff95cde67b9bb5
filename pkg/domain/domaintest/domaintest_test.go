package domaintest_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/taskops"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain/domaintest"
)

func TestMain(m *testing.M) { domaintest.Main(m) }

func TestTaskOps(t *testing.T) {
	offsite := fixture.Read(t, "../../../examples/offsite")
	domaintest.Run(t, taskops.New(), domaintest.Samples{
		Request: offsite["notes.md"], Plan: strings.ReplaceAll(offsite["plan.yaml"], "notes.md", "request"),
		Events: []string{"{type: constraint_changed, note: The hall closes at nine}"},
	})
}

func TestTheExampleOfADeclarativeDomain(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sqlite3"); err != nil {
		fixture.Skip(t, "sqlite3", err)
	}
	d := domaintest.Load(t, "../../../examples/domains/sql-migrations")
	broken := fixture.Read(t, "../../../examples/shop-db")
	const orders = "migrations/002_orders.sql"
	applies := broken.With(fixture.Files{orders: strings.Replace(broken[orders], "(customer)", "(customer_id)", 1)})
	mended := applies.With(fixture.Files{"migrations/003.sql": "ALTER TABLE orders ADD shipped_at TEXT;\n"})
	domaintest.Run(t, d, domaintest.Samples{Broken: broken, Mended: mended})
	for kind, change := range map[contracts.VetoKind]fixture.Files{
		contracts.TestChanged: {"queries/unshipped.sql": "SELECT 1;\n"},
		contracts.Barrier:     {"migrations/003.sql": "drop\n  table orders;\n"},
		contracts.Regression:  {"migrations/003.sql": "DELETE FROM customers;\n"},
	} {
		r := domaintest.Gate(t, d, broken, applies.With(change))
		require.NotEmpty(t, r.Vetoes, kind)
		require.Equal(t, kind, r.Vetoes[0].Kind)
	}
}
