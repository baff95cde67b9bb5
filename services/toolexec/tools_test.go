package toolexec_test

import (
	"database/sql"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var anyBox = sandbox.Sandbox{Kind: sandbox.Auto}

func TestADiffIsAppliedWholeOrNotAtAll(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{"a": "\ufeffone\r\n\r\n-- two\r\n", "b": "x\ny", "gone": "g\n"})
	const diff = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -40,9 +40,9 @@\n one\n\n--- two\n+2\n+3\n" +
		"--- b\t2030-01-01\n+++ dir/c\n@@\n-y\n\\ No newline at end of file\n+z\n" +
		"--- a/gone\n+++ /dev/null\n@@\n-g\n" +
		"--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+n\n"
	const badHunk = "--- a/a\n+++ b/a\n@@\n-absent\n"
	assert.Contains(t, d.call("apply_diff", args{"diff": diff + badHunk}), "hunk 1 of a: the old text does not occur")
	assert.Contains(t, d.call("apply_diff", args{"diff": "--- /dev/null\n+++ b/../x\n@@\n+x\n"}), "outside the draft")
	assert.Contains(t, d.call("apply_diff", args{"diff": "--- a/b\n+++ b/b\n@@\n-x\n+1\n}\n-y\n"}), "line 7 of the diff is in no hunk")
	assert.Equal(t, []string{"a", "b", "gone"}, d.tree().Paths())
	d.call("apply_diff", args{"diff": diff})
	assert.Equal(t, []string{"\ufeffone\r\n\r\n2\r\n3\r\n", "x\nz\n", "n\n"}, []string{d.file("a"), d.file("dir/c"), d.file("new")})

	assert.Contains(t, d.call("move_file", args{"from": "a", "to": "new"}), "new exists")
	d.call("delete_file", args{"path": "new"})
	assert.Equal(t, "a\ndir/c\n", d.call("glob", args{"pattern": "**/?"}))
}

func TestLongOutputIsStoredForItsOwnGoal(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{"a": "a"})
	shown := d.call("run", args{"command": "seq 100000"})
	require.NotContains(t, shown, "\n50000\n")
	id := regexp.MustCompile(`id (\w{64})`).FindStringSubmatch(shown)[1]
	assert.Contains(t, d.call("read_output", args{"id": id, "offset": 288000}), "\n50000\n")
	assert.Contains(t, d.call("read_output", args{"id": d.request.Spec.Hex()}), "no stored output")
	d.request.Goal = "another"
	assert.Contains(t, d.call("read_output", args{"id": id}), "no stored output")
}

func TestTheSystemIsDescribedWithoutValues(t *testing.T) {
	told := newDraft(t, anyBox, fixture.Files{"a": "a"}).call("system_info", args{})
	assert.Regexp(t, `(?s)\[platform\]\nLinux.*git version.*Available.*\nLANG\n`, told)
	assert.NotContains(t, told, "C.UTF-8")
}

func TestDatabasesAreOnlyRead(t *testing.T) {
	dir := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(dir, "shop.db"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "PRAGMA journal_mode=WAL; CREATE TABLE orders (note); "+
		"INSERT INTO orders VALUES ('drop table; delete'), (NULL), (x'00')")
	require.NoError(t, err)
	before := fixture.Read(t, dir)
	d := newDraft(t, anyBox, before.With(fixture.Files{"text.db": "no"}))
	query := func(statement string) string { return d.call("db_query", args{"path": "shop.db", "sql": statement}) }

	assert.Equal(t, "shop.db", d.call("db_list", args{}))
	assert.Contains(t, d.call("db_schema", args{"path": "shop.db"}), "CREATE TABLE orders")
	notes := query("SELECT note FROM orders WHERE note IS NOT 'update'")
	assert.Equal(t, "[\"note\"]\n[\"drop table; delete\"]\n[null]\n[\"[a blob of 1 bytes]\"]\n", notes)
	assert.Contains(t, query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT i FROM n"), "more than 200 rows")
	for _, statement := range []string{
		"DELETE FROM orders", "WITH x AS (SELECT 1) UPDATE orders SET note = 1 RETURNING note", "PRAGMA query_only=0; DROP TABLE orders",
		"VACUUM INTO '" + dir + "/copy'", "ATTACH '" + dir + "/shop.db' AS other", "SELECT load_extension('x')", "SELECT zeroblob(1e9)",
		"PRAGMA hard_heap_limit=1", "SELECT 1)) SELECT 2 /*",
	} {
		assert.Regexp(t, "^Refused", query(statement), statement)
	}
	assert.Contains(t, query("SELECT name FROM pragma_table_info('orders');"), "note")
	d.limitTime(time.Second)
	assert.Regexp(t, "^Refused", query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT i FROM n WHERE i < 2"))
	assert.Equal(t, before, fixture.Read(t, dir))
	assert.Contains(t, d.call("db_schema", args{"path": "text.db"}), "not a SQLite database")
}

func TestAFolderMovesWholeIntoOneThatIsIgnored(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{".gitignore": "build/\n", "gen/a/b": "b"})
	d.call("move_file", args{"from": "gen", "to": "build/gen"})
	assert.Equal(t, []string{".gitignore", "build/gen/a/b"}, d.tree().Paths())
}

func TestAMaskIsNotWrittenOverWhatItHid(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{"db": "postgres://app:app@localhost/db\n"})
	assert.Contains(t, d.call("read_file", args{"path": "db"}), "[redacted]@")
	told := d.call("write_file", args{"path": "db", "content": "postgres://[redacted]@localhost/other\n"})
	assert.Contains(t, told, "edit the text around it")
	assert.Contains(t, d.call("write_file", args{"path": "log", "content": "[redacted]"}), "Wrote")
}

func TestAStepMayAddFilesOutsideItsScope(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{"mine": "a", "theirs": "b"})
	from := d.request.Body.Draft
	d.request.Body.From = &from
	d.request.Scope = &contracts.StepScope{Step: "one", Writes: []string{"mine"}}
	assert.Contains(t, d.call("write_file", args{"path": "tests/new", "content": "first"}), "Wrote")
	assert.Contains(t, d.call("edit_file", args{"path": "tests/new", "old": "first", "new": "second"}), "Edited")
	for _, command := range []string{"echo c > theirs", "rm theirs", "mv theirs moved"} {
		assert.Contains(t, d.run(command), "may change only mine, and not theirs")
	}
	assert.Equal(t, []string{"mine", "tests/new", "theirs"}, d.tree().Paths())
}
