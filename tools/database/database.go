// Package database is the family of tools that read the draft's SQLite files.
//
// A model's SQL is never parsed here. It runs on a private copy of the file, and the engine itself refuses all but reading.
package database

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/pawl-dev/pawl/pkg/tool"
)

// Tools returns the family.
func Tools() []tool.Tool {
	entry := func(name, description string) tool.Entry {
		return tool.Entry{Name: name, Description: description, Effect: tool.Reads, Risk: tool.Low}
	}
	return []tool.Tool{
		tool.New(entry("db_list", "List the SQLite database files in the draft."), list),
		tool.New(entry("db_schema", "Show the schema of a SQLite database: its tables, indexes, views and triggers."), schema),
		tool.New(entry("db_query", "Run one read-only SQL query (SELECT) on a SQLite database."), query),
	}
}

// magic is how every SQLite file starts.
var magic = []byte("SQLite format 3\x00")

func list(_ context.Context, d tool.Draft, _ struct{}) (tool.Result, error) {
	var found []string
	for _, name := range d.Paths {
		if isDatabase(d.Files.FS(), name) {
			found = append(found, name)
		}
	}
	return tool.Result{Text: cmp.Or(strings.Join(found, "\n"), "[no databases]"), Summary: "list the databases"}, nil
}

func isDatabase(files fs.FS, name string) bool {
	file, err := files.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	// A file that cannot be read is not taken for a database.
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return bytes.Equal(start, magic)
}

type file struct {
	Path string `json:"path"`
}

func (f file) Footprint() tool.Footprint { return tool.Footprint{Paths: []string{f.Path}} }

func schema(ctx context.Context, d tool.Draft, a file) (tool.Result, error) {
	text, err := runSelect(ctx, d, a.Path, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")
	return tool.Result{Text: text, Summary: "read the schema of " + a.Path}, err
}

type queryArguments struct {
	file
	SQL string `json:"sql"`
}

func query(ctx context.Context, d tool.Draft, a queryArguments) (tool.Result, error) {
	if strings.TrimSpace(a.SQL) == "" {
		return tool.Result{}, errors.New("the query is empty")
	}
	text, err := runSelect(ctx, d, a.Path, a.SQL)
	return tool.Result{Text: text, Summary: "query " + a.Path}, err
}
