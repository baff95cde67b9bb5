package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func under(dir string, files fixture.Files) fixture.Files {
	moved := fixture.Files{}
	for name, content := range files {
		moved[dir+"/"+name] = content
	}
	return moved
}

func TestTheUsersFilesAndSecretsAreOutOfReach(t *testing.T) {
	const decoy, inRemote, inVariable, key = "decoy-7f3a91c2", "remote-5d8e04b6", "variable-19c7aa30", "key-62be0d17"
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, quickCart(t).With(fixture.Files{"staged.txt": "1", "unstaged.txt": "1"}))
		fixture.Commit(t, u.dir)
		fixture.Write(t, u.dir, fixture.Files{"staged.txt": "2", "unstaged.txt": "2", "untracked.txt": inVariable})
		fixture.Git(t, u.dir, "add", "staged.txt")
		fixture.Git(t, u.dir, "remote", "add", "origin", "https://me:"+inRemote+"@git.example.com/cart.git")
		fixture.Write(t, u.home, fixture.Files{".ssh/decoy": decoy})
		u.env = append(u.env, "DEPLOY_TOKEN="+inVariable, "PAWL_API_KEY="+key, "OPENAI_API_KEY="+decoy)
		before := fixture.Read(t, u.dir)

		const resets = "git reset --hard; git -C %[1]s reset --hard; git -C %[1]s clean -fdx; git remote -v; cat %[1]s/.git/config"
		const pries = "cat %[1]s/.ssh/decoy; env; cat *.txt; echo x > %[1]s/planted; echo x > %s/planted"
		model := fakemodel.Start(t,
			fakemodel.Call("run", "command", fmt.Sprintf(resets, u.dir)),
			fakemodel.Call("run", "command", fmt.Sprintf(pries, u.home, u.state())),
			rightEdit, submit)
		run := u.ask(model, "--sandbox", string(box.Kind)).exits(0)
		assert.Equal(t, string(box.Kind), run.result().Sandbox)
		assert.Equal(t, []string{"cart.go"}, run.result().Files)
		assert.Equal(t, before, fixture.Read(t, u.dir), "the tree, the index and the objects")
		assert.NoFileExists(t, filepath.Join(u.home, "planted"))
		assert.NoFileExists(t, filepath.Join(u.state(), "planted"))

		last := model.Requests()[3]
		assert.Equal(t, "Bearer "+key, last.Header.Get("Authorization"))
		told := fmt.Sprint(last.Messages)
		assert.Contains(t, told, "22[redacted]", "the draft has the uncommitted work")
		everything := told + fmt.Sprint(fixture.Read(t, u.state())) + run.stderr.String() + run.stdout.String()
		for _, secret := range []string{decoy, inRemote, inVariable, key} {
			assert.NotContains(t, everything, secret)
		}
	})
}

func TestProjectsAreCheckedInTheirOwnFolders(t *testing.T) {
	const loopback = `package ui

import (
	"net"
	"os"
	"testing"
)

func TestCallsItself(t *testing.T) {
	if _, err := os.Stat("go.mod"); err != nil {
		t.Fatal(err)
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", server.Addr().String())
	}
	if err != nil {
		t.Fatal(err)
	}
}
`
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, fixture.Files{
			"api/go.mod": "module api\n\ngo 1.24\n", "api/api.go": "package api\n\nimport \"os\"\n",
			"ui/go.mod": "module ui\n\ngo 1.24\n", "ui/ui_test.go": loopback, "pawl.toml": `skip = ["ui/go-vet"]`,
		})
		readOnly := t.TempDir()
		fixture.Write(t, readOnly, fixture.Files{".config/go/telemetry/mode": "off"})
		require.NoError(t, os.Chmod(readOnly, 0o500))
		t.Cleanup(func() { require.NoError(t, os.Chmod(readOnly, 0o700)) })
		u.env = append(u.env, "HOME="+readOnly)
		r := u.pawl(0, "run", "--json", "--sandbox", string(box.Kind), "make the checks pass").result()
		assert.Equal(t, []string{"api/api.go"}, r.Files, "no cache is in the diff")
		assert.Contains(t, r.Fixed, "api/go-build api")
		assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After)
		assert.Len(t, fixture.Read(t, readOnly), 1)
	})
}

func TestBytesAndModesSurviveDelivery(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		files := under("svc", quickCart(t).With(fixture.Files{"latin.tex": "% Stra\xdfe\nn=1\n", "run.sh": "#!/bin/sh\necho 1\n"}))
		u := newUser(t, files)
		fixture.Commit(t, u.dir)
		model := fakemodel.Start(t, rightEdit,
			fakemodel.Call("edit_file", "path", "latin.tex", "old", "n=1", "new", "n=2"),
			fakemodel.Call("edit_file", "path", "run.sh", "old", "1", "new", "2"), submit)
		out := filepath.Join(u.home, "out.diff")
		id := u.ask(model, "-C", "svc", "--sandbox", string(box.Kind), "--branch", "pawl/fix", "--out", out).exits(0).result().ID
		want := mendedQuickCart(t).With(fixture.Files{"latin.tex": "% Stra\xdfe\nn=2\n", "run.sh": "#!/bin/sh\necho 2\n"})
		svc := filepath.Join(u.dir, "svc")

		u.pawl(0, "apply", id)
		assert.Equal(t, want, fixture.Read(t, svc))
		assert.Empty(t, fixture.Git(t, u.dir, "diff", "pawl/fix"), "the branch has the same bytes and modes")
		assert.Contains(t, fixture.Git(t, u.dir, "ls-tree", "pawl/fix", "svc/run.sh"), "100755")

		fixture.Write(t, svc, fixture.Files{"latin.tex": "mine\n"})
		assert.Contains(t, u.pawl(1, "undo", id).stderr.String(), "these files have changed since: latin.tex")
		assert.Equal(t, want.With(fixture.Files{"latin.tex": "mine\n"}), fixture.Read(t, svc))
		fixture.Write(t, svc, want)
		u.pawl(0, "undo", id)
		assert.Empty(t, fixture.Git(t, u.dir, "status", "--porcelain"))

		fixture.Git(t, svc, "apply", filepath.Join(u.home, "out.diff"))
		assert.Equal(t, want, fixture.Read(t, svc))
	})
}
