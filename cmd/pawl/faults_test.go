package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestBadMessagesAFullBusAndALostOneBlockNothing(t *testing.T) {
	slow(t)
	u := newUser(t, quickCart(t))
	c := newCluster(u, 1)
	c.serve(stack.All(), "--agent", mender)

	conn := c.connect("client").Conn()
	for _, m := range []*nats.Msg{
		{Subject: "pawl.goals.cancel", Data: []byte("not JSON")},
		{Subject: "pawl.goals.respond", Data: []byte(`{"goal": "../x"}`)},
		{Subject: "pawl.goals.submit", Data: []byte(`{"goal": "from the future"}`), Header: nats.Header{"Pawl-Format": {"2"}}},
		{Subject: "pawl.goals.step", Data: bytes.Repeat([]byte("x"), int(conn.MaxPayload()))},
		{Subject: "pawl.goals.submit", Data: []byte("\xff\x00")},
	} {
		require.NoError(t, conn.PublishMsg(m))
	}
	assert.Contains(t, c.publish("huge", `{"id": "huge", "goal": "`+strings.Repeat("<", 1_000_000)+`"}`).Detail, "the limit is 20000")
	require.NoError(t, conn.Publish("pawl.goals.submit", []byte(`{"id": "huge", "goal": "another"}`)))
	eventually(t, "five dead letters", func() bool { return len(decode[[]bus.DeadLetter](u.pawl(0, "ledger", "dead", "--json"))) == 5 })
	for _, why := range []string{"not a valid message", "is not a goal id", "has format 2", "belongs to another goal"} {
		assert.Contains(t, u.pawl(0, "ledger", "dead").stdout.String(), why)
	}
	assert.Len(t, decode[[]contracts.Result](u.pawl(0, "list", "--json", "--outcome=error")), 2)

	limit := func(name string, bytes int64) {
		admin := c.connect("admin")
		stream, err := admin.Stream(t.Context(), name)
		require.NoError(t, err)
		config := stream.CachedInfo().Config
		config.MaxBytes = bytes
		if bytes > 0 {
			config.MaxBytes += int64(stream.CachedInfo().State.Bytes)
		}
		_, err = admin.UpdateStream(t.Context(), config)
		require.NoError(t, err)
	}
	limit("OBJ_PAWL_BLOBS", 100)
	assert.Contains(t, u.pawl(3, "run", "mend it").stderr.String(), "the bus is full")
	limit("OBJ_PAWL_BLOBS", -1)
	limit("PAWL_EVENTS", 3000)
	run := u.start("run", "--json", "mend it")
	c.members["planner"].says("the bus is full")

	c.kill("nats-1")
	run.says("lost the bus")
	c.members["verifier"].says("lost the bus")
	assert.Contains(t, get(t, c.site("verifier")+"/metrics"), "\npawl_ready 0\n")
	assert.Contains(t, u.pawl(3, "list").stderr.String(), "cannot reach the bus")
	c.restart("nats-1")
	c.members["nats-1"].says("Server is ready")
	limit("PAWL_EVENTS", -1)
	assert.Equal(t, contracts.Verified, run.exits(0).result().Outcome)
	u.pawl(0, "ledger", "verify")
}

func TestAFullDiskKeepsTheGoal(t *testing.T) {
	u := newUser(t, quickCart(t))
	if _, err := sandbox.Try(t.Context(), sandbox.Bubblewrap); err != nil {
		fixture.Skip(t, "bubblewrap", err)
	}
	self, err := os.Executable()
	require.NoError(t, err)
	// The check fills the disk on the base, where its failure would be taken for the code's.
	small := t.TempDir()
	fillOnce := fmt.Sprintf("mkdir %s/once 2>&- && head -c 300000000 /dev/zero > %[1]s/junk", small)
	fixture.Write(t, u.dir, edited(t, quickCart(t), "pawl.toml", "! grep", fillOnce+"; ! grep"))
	script := `pawl() { (exec -a pawl "$0" "$@"); }
		pawl run --sandbox none --agent "$2" "mend it"; echo "first $?"
		rm "$1/junk"; pawl resume "$(ls "$PAWL_HOME/goals")"; echo "second $?"`
	withSmallDisk := []string{"--dev-bind", "/", "/", "--size", "268435456", "--tmpfs", small}
	cmd := exec.CommandContext(t.Context(), "bwrap", append(withSmallDisk, "bash", "-c", script, self, small, mender)...)
	cmd.Dir = u.dir
	cmd.Env = u.with("PAWL_HOME="+small+"/state", "XDG_CACHE_HOME="+small).env
	said, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", said)
	assert.Regexp(t, `(?s)is full: make room on it\nThe goal is kept.*first 3.*verified.*second 0`, string(said))
}

func TestTLSAndACredentialsFile(t *testing.T) {
	u := newUser(t, nil)
	must := func(text string, err error) string { require.NoError(t, err); return text }
	pair := func(keys nkeys.KeyPair, err error) (nkeys.KeyPair, string) {
		require.NoError(t, err)
		return keys, must(keys.PublicKey())
	}
	operator, operatorKey := pair(nkeys.CreateOperator())
	account, accountKey := pair(nkeys.CreateAccount())
	_, systemKey := pair(nkeys.CreateAccount())
	person, personKey := pair(nkeys.CreateUser())
	claims := jwt.NewAccountClaims(accountKey)
	claims.Limits.DiskStorage = -1
	seed, errSeed := person.Seed()
	credentials, err := jwt.FormatUserConfig(must(jwt.NewUserClaims(personKey).Encode(account)), seed)
	require.NoError(t, errors.Join(errSeed, err))

	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, errCertificate := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, errKey := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, errors.Join(errCertificate, errKey))
	const config = `jetstream {}
tls {cert_file: cert.pem, key_file: key.pem, ca_file: cert.pem, verify: true}
operator: operator.jwt
system_account: %s
resolver: MEMORY
resolver_preload {%[1]s: %q, %s: %q}
`
	systemToken := must(jwt.NewAccountClaims(systemKey).Encode(operator))
	accountToken := must(claims.Encode(operator))
	fixture.Write(t, u.dir, fixture.Files{
		"cert.pem":     string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		"key.pem":      string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		"user.creds":   string(credentials),
		"operator.jwt": must(jwt.NewOperatorClaims(operatorKey).Encode(operator)),
		"nats.conf":    fmt.Sprintf(config, systemKey, systemToken, accountKey, accountToken),
	})
	port := freePort(t)
	u.startAs("nats-node", "nats.conf", "secure", t.TempDir(), port).says("Server is ready")
	settings := []string{"PAWL_NATS_CA=cert.pem", "PAWL_NATS_CERT=cert.pem", "PAWL_NATS_CREDS=user.creds"}
	u = u.with("PAWL_NATS_URL=tls://127.0.0.1:"+port, "PAWL_NATS_KEY=key.pem")
	u.with(settings...).pawl(0, "provision")
	for i := range settings {
		others := slices.Concat(settings[:i], settings[i+1:])
		assert.Contains(t, u.with(others...).pawl(3, "provision").stderr.String(), "cannot reach the bus", "without %s", settings[i])
	}
}
