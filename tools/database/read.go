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

// runSelect leaves it to the engine to refuse writes: the file is opened runSelect-only, and
// no other can be attached, which VACUUM INTO needs too. It reads a copy, because
// the engine would follow links, and makes files beside a database with a log.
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
	own := filepath.Join(dir, "db")
	if err := errors.Join(copyOut(d, name, own), copyOut(d, name+"-wal", own+"-wal")); err != nil {
		return "", err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: own, RawQuery: "mode=ro&_pragma=query_only(1)&_pragma=trusted_schema(0)&_pragma=hard_heap_limit(268435456)"}).String())
	if err != nil {
		return "", err
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(ctx, min(maxTime, time.Duration(d.Spec.Options.CheckTimeout)))
	defer cancel()
	conn, err := db.Conn(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_, errAttach := sqlite.Limit(conn, engine.SQLITE_LIMIT_ATTACHED, 0)
	_, errLength := sqlite.Limit(conn, engine.SQLITE_LIMIT_LENGTH, maxValue)
	if err := errors.Join(errAttach, errLength, compileAlone(conn, statement)); err != nil {
		return "", err
	}
	// The driver can interrupt a query only until its first row, so all the work is done by then.
	rows, err := conn.QueryContext(ctx, fmt.Sprintf("WITH pawl_rows AS MATERIALIZED (SELECT * FROM (%s\n) LIMIT %d) SELECT * FROM pawl_rows", strings.TrimRight(statement, "; \t\r\n"), maxRows+1))
	if err != nil {
		return "", fmt.Errorf("%w. The database is read-only: give one SELECT, which ends within %s", err, maxTime)
	}
	defer rows.Close()
	return formatRows(rows)
}

// compileAlone has the engine compile a statement by itself, so that it cannot reach out of
// the parentheses that it is put in. A pragma would take effect even then.
func compileAlone(conn *sql.Conn, statement string) error {
	return conn.Raw(func(raw any) error {
		c := raw.(interface {
			sqlite.AuthorizerRegisterer
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		})
		err := c.RegisterAuthorizer(func(action sqlite.AuthorizerActionCode, _, _, _, _ string) sqlite.AuthorizerReturnCode {
			if action == sqlite.AuthPragma {
				return sqlite.AuthorizerDeny
			}
			return sqlite.AuthorizerOK
		})
		if err == nil {
			_, err = c.ColumnInfo(statement)
		}
		return errors.Join(err, c.RegisterAuthorizer(nil))
	})
}

func copyOut(d tool.Draft, from, to string) error {
	in, err := d.Files.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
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
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = errors.Join(err, encoder.Encode(columns))
	for n := 0; err == nil && rows.Next(); n++ {
		if n == maxRows {
			return text.String() + fmt.Sprintf("[there are more than %d rows]", maxRows), nil
		}
		values := make([]any, len(columns))
		into := make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		err = rows.Scan(into...)
		for i, value := range values {
			switch value := value.(type) {
			case string:
				values[i] = clip.Middle(value, maxCell)
			case []byte:
				values[i] = fmt.Sprintf("[a blob of %d bytes]", len(value))
			}
		}
		err = errors.Join(err, encoder.Encode(values))
	}
	return text.String(), errors.Join(err, rows.Err())
}
