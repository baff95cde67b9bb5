package database

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	engine "modernc.org/sqlite/lib"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	maxRows  = 200
	maxValue = 16 << 20
	maxCell  = 2000
	maxTime  = 30 * time.Second
)

// runSelect runs a statement on a copy of one of the draft's databases. It needs a copy because
// the engine would follow links, and makes files beside a database that has a write-ahead log.
func runSelect(ctx context.Context, d tool.Draft, name, statement string) (string, error) {
	name = path.Clean(name)
	if !isDatabase(d.Files.FS(), name) {
		return "", fmt.Errorf("%s is not a SQLite database: db_list names those that are", name)
	}
	dir, err := os.MkdirTemp("", "pawl-db-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	private := filepath.Join(dir, "db")
	for _, suffix := range []string{"", "-wal"} {
		if err := copyOut(d, name+suffix, private+suffix); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, min(maxTime, time.Duration(d.Spec.Options.CheckTimeout)))
	defer cancel()
	return selectFrom(ctx, private, statement)
}

// selectFrom runs a statement on a database file, and returns its first rows as text.
func selectFrom(ctx context.Context, file, statement string) (string, error) {
	address := url.URL{Scheme: "file", Path: file, RawQuery: readOnly}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return "", err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if err := restrict(conn); err != nil {
		return "", err
	}
	if err := compileAlone(conn, statement); err != nil {
		return "", err
	}

	// The driver can interrupt a query only until its first row, so all the work is made to happen before that.
	const bounded = "WITH pawl_rows AS MATERIALIZED (SELECT * FROM (%s\n) LIMIT %d) SELECT * FROM pawl_rows"
	rows, err := conn.QueryContext(ctx, fmt.Sprintf(bounded, strings.TrimRight(statement, "; \t\r\n"), maxRows+1))
	if err != nil {
		return "", fmt.Errorf("%w. The database is read-only: give one SELECT, which ends within %s", err, maxTime)
	}
	defer rows.Close()
	return formatRows(rows)
}

// restrict bounds the size of a value, and lets no other file be attached. That rules out VACUUM INTO as well.
func restrict(conn *sql.Conn) error {
	if _, err := sqlite.Limit(conn, engine.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	_, err := sqlite.Limit(conn, engine.SQLITE_LIMIT_LENGTH, maxValue)
	return err
}

// compileAlone has the engine compile a statement by itself, which shows that it cannot reach out of
// the parentheses that it is put in. Pragmas are refused, since they take effect as they are compiled.
func compileAlone(conn *sql.Conn, statement string) error {
	return conn.Raw(func(raw any) error {
		c := raw.(interface {
			sqlite.AuthorizerRegisterer
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		})
		if err := c.RegisterAuthorizer(denyPragmas); err != nil {
			return err
		}
		_, err := c.ColumnInfo(statement)
		return errors.Join(err, c.RegisterAuthorizer(nil))
	})
}

func denyPragmas(action sqlite.AuthorizerActionCode, _, _, _, _ string) sqlite.AuthorizerReturnCode {
	if action == sqlite.AuthPragma {
		return sqlite.AuthorizerDeny
	}
	return sqlite.AuthorizerOK
}

// copyOut copies a file out of the draft, if it is there.
func copyOut(d tool.Draft, from, to string) error {
	in, err := d.Files.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// formatRows writes the columns and then each row as a JSON array, so that no value can pass for another.
func formatRows(rows *sql.Rows) (string, error) {
	columns, err := rows.Columns()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(columns); err != nil {
		return "", err
	}
	for n := 0; rows.Next(); n++ {
		if n == maxRows {
			return text.String() + fmt.Sprintf("[there are more than %d rows]", maxRows), nil
		}
		values, err := scanRow(rows, len(columns))
		if err != nil {
			return text.String(), err
		}
		if err := encoder.Encode(values); err != nil {
			return text.String(), err
		}
	}
	return text.String(), rows.Err()
}

// scanRow returns the current row, with long text shortened and with only the size of a blob.
func scanRow(rows *sql.Rows, width int) ([]any, error) {
	values := make([]any, width)
	targets := make([]any, width)
	for i := range values {
		targets[i] = &values[i]
	}
	if err := rows.Scan(targets...); err != nil {
		return nil, err
	}
	for i, value := range values {
		switch value := value.(type) {
		case string:
			values[i] = clip.Middle(value, maxCell)
		case []byte:
			values[i] = fmt.Sprintf("[a blob of %d bytes]", len(value))
		}
	}
	return values, nil
}

// readOnly holds the options that every database is opened with. They also bound the engine's memory, to 256 MiB.
const readOnly = "mode=ro&_pragma=query_only(1)&_pragma=trusted_schema(0)&_pragma=hard_heap_limit(268435456)"
