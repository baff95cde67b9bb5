package egress

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
)

// One address can serve many sites, and a TLS client chooses among them by the name in its first message.
// So a tunnel to an allowed host could lead to any neighbour of that host, if the proxy did not read the name.

// handshakeRecord is the first byte that a TLS client sends.
const handshakeRecord = 0x16

var (
	errHelloRead = errors.New("the client's first message has been read")
	errOtherSite = errors.New("the client asks for another site than the one that it was allowed")
)

// readHello returns the name of the server that a client asks for, and the bytes that were read to find it.
// The name is empty if the client gives none, or does not speak TLS.
func readHello(ctx context.Context, client net.Conn, sent *bufio.Reader) (name string, read []byte, err error) {
	first, err := sent.Peek(1)
	if err != nil || first[0] != handshakeRecord {
		return "", nil, err
	}
	var copied bytes.Buffer
	config := &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name = hello.ServerName
		return nil, errHelloRead
	}}
	err = tls.Server(eavesdropper{Conn: client, sent: io.TeeReader(sent, &copied)}, config).HandshakeContext(ctx)
	if errors.Is(err, errHelloRead) {
		err = nil
	}
	return name, copied.Bytes(), err
}

// eavesdropper lets a TLS server read what a client has sent, and answer nothing.
type eavesdropper struct {
	net.Conn
	sent io.Reader
}

func (e eavesdropper) Read(p []byte) (int, error) { return e.sent.Read(p) }

func (eavesdropper) Write(p []byte) (int, error) { return len(p), nil }
