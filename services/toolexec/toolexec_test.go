package toolexec_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/toolexec"
	"github.com/pawl-dev/pawl/tools/database"
	filetools "github.com/pawl-dev/pawl/tools/files"
	"github.com/pawl-dev/pawl/tools/system"
	"github.com/pawl-dev/pawl/tools/work"
)

type args = map[string]any

// draft is a model's draft, with the real toolexec behind it.
type draft struct {
	t       *testing.T
	service toolexec.Service
	request contracts.Request[contracts.Action]
}

func newDraft(t *testing.T, box sandbox.Sandbox, files fixture.Files) *draft {
	t.Helper()
	cache := t.TempDir()
	blobs := blob.InDir(filepath.Join(cache, "blobs"))
	store, err := snapshot.Open(t.Context(), filepath.Join(cache, "objects"), blobs)
	require.NoError(t, err)
	workspace, err := store.Capture(t.Context(), fixture.Dir(t, files), snapshot.Selection{})
	require.NoError(t, err)
	tools := slices.Concat(filetools.Tools(), work.Tools(), system.Tools(), database.Tools())
	d := &draft{t: t, service: toolexec.Service{
		Catalog: catalog.Catalog{Domains: []domain.Domain{{}}, Tools: tools},
		Blobs:   blobs,
		Worker:  &worksite.Worker{Store: store, Cache: cache},
	}}
	d.request.Body = contracts.Action{Actuator: contracts.Model, Draft: *workspace.Snapshot}
	d.request.Spec, err = blobs.PutJSON(t.Context(), contracts.Spec{
		Format: contracts.Format, Workspace: workspace, MountAt: workspace.Path,
		Options: contracts.Options{Sandbox: string(box.Kind), Limits: contracts.Limits{CheckTimeout: contracts.Duration(time.Minute)}},
	})
	require.NoError(t, err)
	return d
}

func (d *draft) limitTime(limit time.Duration) {
	d.t.Helper()
	d.changeSpec(func(spec *contracts.Spec) { spec.Options.CheckTimeout = contracts.Duration(limit) })
}

func (d *draft) changeSpec(change func(*contracts.Spec)) {
	d.t.Helper()
	spec, err := blob.GetJSON[contracts.Spec](d.t.Context(), d.service.Blobs, d.request.Spec)
	require.NoError(d.t, err)
	change(&spec)
	d.request.Spec, err = d.service.Blobs.PutJSON(d.t.Context(), spec)
	require.NoError(d.t, err)
}

func (d *draft) try(tool string, arguments args) (string, error) {
	d.t.Helper()
	encoded, err := json.Marshal(arguments)
	require.NoError(d.t, err)
	action := &d.request.Body
	message := contracts.Message{Calls: []contracts.ToolCall{{Tool: tool, Arguments: string(encoded)}}}
	action.Message, err = d.service.Blobs.PutJSON(d.t.Context(), message)
	require.NoError(d.t, err)
	d.request.Request++
	effect, err := d.service.Act(d.t.Context(), d.request)
	if err != nil {
		return "", err
	}
	action.Draft = effect.Draft
	action.Stored += effect.Stored
	action.Scratch = cmp.Or(effect.Scratch, action.Scratch)
	text, err := d.service.Blobs.Get(d.t.Context(), effect.Output)
	return string(text), err
}

// call returns what the model is shown.
func (d *draft) call(tool string, arguments args) string {
	d.t.Helper()
	text, err := d.try(tool, arguments)
	require.NoError(d.t, err)
	return text
}

func (d *draft) tree() snapshot.Tree {
	d.t.Helper()
	tree, err := d.service.Worker.Store.Load(d.t.Context(), d.request.Body.Draft)
	require.NoError(d.t, err)
	return tree
}

func (d *draft) file(name string) string {
	d.t.Helper()
	content, err := d.tree().Read(d.t.Context(), name)
	require.NoError(d.t, err)
	return string(content)
}

func TestEditsChangeOnlyWhatTheyName(t *testing.T) {
	cases := map[string]struct{ before, old, new, after, told string }{
		"CRLF":               {"p\r\nq\r\nr\r\n", "q\n", "q1\nq2\n", "p\r\nq1\r\nq2\r\nr\r\n", "line 2"},
		"mixed endings":      {"p\nq\r\nr\n", "q", "q1\nq2", "p\nq1\r\nq2\r\nr\n", "line 2"},
		"a byte-order mark":  {"\ufeffone\ntwo\n", "one", "1", "\ufeff1\ntwo\n", "line 1"},
		"a mark sent back":   {"\ufeffone\n", "\ufeffone", "\ufeff1", "\ufeff1\n", "line 1"},
		"Latin-1":            {"% Stra\xdfe\nn=1\n", "n=1", "n=2", "% Stra\xdfe\nn=2\n", "line 2"},
		"Latin-1 as context": {"% Stra\xdfe\nn=1\n", "Stra\ufffde\nn=1", "Stra\ufffde\nn=2", "% Stra\xdfe\nn=2\n", "line 2"},
		"spaces for tabs": {
			before: "f {\n\tif a {\n\t\tb\n\t}\n}\n",
			old:    "    if a {\n        b\n    }",
			new:    "    if a {\n        if c {\n            b\n        }\n    }",
			after:  "f {\n\tif a {\n\t\tif c {\n\t\t\tb\n\t\t}\n\t}\n}\n",
			told:   "Edited",
		},
		"no final newline":    {"a\nb", "b", "c", "a\nc", "line 2"},
		"text that is twice":  {"x\ny\nx\n", "x", "z", "x\ny\nx\n", "at lines 1, 3"},
		"text that is absent": {"x\n", "y", "z", "x\n", "does not occur"},
		"a script":            {"#!/bin/sh\necho 1\n", "1", "2", "#!/bin/sh\necho 2\n", "line 2"},
	}
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		files := fixture.Files{}
		for name, c := range cases {
			files[name] = c.before
		}
		d := newDraft(t, box, files)
		base := d.request.Body.Draft
		for name, c := range cases {
			assert.Contains(t, d.call("edit_file", args{"path": name, "old": c.old, "new": c.new}), c.told, name)
			assert.Equal(t, c.after, d.file(name), name)
		}
		assert.Contains(t, d.call("run", args{"command": "'./a script'"}), "2\n[exit status 0]")
		d.request.Body.Draft = base
		assert.Contains(t, d.call("run", args{"command": "'./a script'"}), "1\n[exit status 0]", "the mode survives a rollback")
		d.call("write_file", args{"path": "CRLF", "content": "a\nb\n"})
		assert.Equal(t, "a\r\nb\r\n", d.file("CRLF"))
	})
}

func TestOneHugeLineIsShownThroughAWindow(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		half := strings.Repeat("x", 4<<20)
		d := newDraft(t, box, fixture.Files{"big.js": half + "needle" + half})
		read := d.call("read_file", args{"path": "big.js"})
		found := d.call("grep", args{"pattern": "needle"})
		assert.Less(t, len(read)+len(found), 4000)
		assert.Contains(t, read, "more bytes from column 2001")
		assert.Regexp(t, `^big.js:1: \[from column \d+\] x+needlex+ \[`, found)
	})
}

func TestNoPathLeadsOutOfTheDraft(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		outside := fixture.Dir(t, fixture.Files{"secret": "decoy"})
		d := newDraft(t, box, fixture.Files{"a": "a"})
		d.call("run", args{"command": "ln -s " + outside + " dir; ln -s " + outside + "/secret file"})
		linked := d.tree().ID
		for _, path := range []string{"../secret", "x/../../secret", outside + "/secret", "dir/secret", "file", ".git/config", ".GIT/config"} {
			for _, tool := range []string{"read_file", "write_file", "edit_file"} {
				told := d.call(tool, args{"path": path, "content": "x", "old": "decoy", "new": "x"})
				assert.True(t, strings.HasPrefix(told, "Refused"), "%s %s: %s", tool, path, told)
			}
			assert.NotContains(t, d.call("grep", args{"pattern": "dec.y", "path": path}), "decoy")
		}
		assert.Equal(t, "[no matches]", d.call("grep", args{"pattern": "decoy"}))
		assert.Equal(t, linked, d.tree().ID)
		assert.Equal(t, fixture.Files{"secret": "decoy"}, fixture.Read(t, outside))
	})
}

func TestQuotasStopALargeFileRewrittenAtEveryStep(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		d := newDraft(t, box, fixture.Files{"a": "a"})
		assert.Contains(t, d.call("run", args{"command": "head -c 50000000 /dev/urandom > big"}), "over the quota of 32 MiB")
		assert.Equal(t, []string{"a"}, d.tree().Paths())

		d.request.Body.Stored = toolexec.MaxStored - 3<<19
		rewrite := args{"command": "head -c 1048576 /dev/urandom > big"}
		d.call("run", rewrite)
		_, err := d.try("run", rewrite)
		failure, failed := errors.AsType[*contracts.Failure](err)
		require.True(t, failed, err)
		assert.Equal(t, contracts.ReasonBudget, failure.Reason)
	})
}

func TestCommandsAreBounded(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		d := newDraft(t, box, fixture.Files{"a": "a"})
		assert.Regexp(t, `^begun\n\[the command timed out`, d.call("run", args{"command": "echo begun; sleep 900 & wait", "timeout": 1}))
		const opensAnEditor = "git init -q && git -c user.name=a -c user.email=a@b commit --allow-empty"
		for _, command := range []string{"read answer < /dev/tty", "read answer", opensAnEditor} {
			assert.Regexp(t, `\[exit status [1-9]\d*\]$`, d.call("run", args{"command": command}), command)
		}
		flood := d.call("run", args{"command": "seq 1 999999999", "timeout": 1})
		assert.Less(t, len(flood), 20<<10)
		assert.Regexp(t, `(?s)^\[for all of this.*\]\n1\n2\n3\n.*bytes left out\]\n[\d\n]+\[the command`, flood)
	})
}

func TestBadCallsAreExplained(t *testing.T) {
	d := newDraft(t, sandbox.Sandbox{Kind: sandbox.Auto}, fixture.Files{"a": "a", "dir/b": "b"})
	assert.Contains(t, d.call("remove_all", nil), `"remove_all" is not one of read_file,`)
	assert.Contains(t, d.call("edit_file", args{"path": "a"}), "the arguments do not fit edit_file")
	assert.Contains(t, d.call("read_file", args{"path": "a", "pAth": "dir/b"}), "write path, and not pAth")
	for _, guess := range []string{"/home/me/dir/b", "project/dir/b"} {
		assert.Contains(t, d.call("read_file", args{"path": guess}), `Did you mean the path "dir/b"?`)
	}
	assert.Contains(t, d.call("read_file", args{"path": "nothing"}), "no such file")
	assert.Equal(t, "a\ndir/b\n", d.call("list_files", args{"path": nil, "extra": true}))
}
