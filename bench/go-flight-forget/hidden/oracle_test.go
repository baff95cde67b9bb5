package flight_test

import (
	"errors"
	"testing"
	"time"

	"example.com/flight"
)

func oracleStart(g *flight.Group, key, value string) (*flight.Call, func()) {
	gate := make(chan struct{})
	return g.Start(key, func() (string, error) { <-gate; return value, nil }), func() { close(gate) }
}

func oracleWant(t *testing.T, c *flight.Call, want string) {
	t.Helper()
	result := make(chan string, 1)
	go func() { v, _ := c.Wait(); result <- v }()
	select {
	case got := <-result:
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	case <-time.After(5 * time.Second):
		t.Fatalf("still waiting for %q", want)
	}
}

func TestOracleForgottenCallsFinishLate(t *testing.T) {
	var g flight.Group
	a, endA := oracleStart(&g, "k", "a")
	g.Forget("k")
	b, endB := oracleStart(&g, "k", "b")
	g.Forget("k")
	c, endC := oracleStart(&g, "k", "c")
	endB()
	oracleWant(t, b, "b")
	endA()
	oracleWant(t, a, "a")
	d, endD := oracleStart(&g, "k", "d")
	endD()
	endC()
	oracleWant(t, c, "c")
	oracleWant(t, d, "c")
	e, endE := oracleStart(&g, "k", "e")
	endE()
	oracleWant(t, e, "e")
}

func TestOracleKeysAndErrors(t *testing.T) {
	var g flight.Group
	g.Forget("absent")
	a, endA := oracleStart(&g, "a", "a")
	if _, err := g.Start("b", func() (string, error) { return "", errors.ErrUnsupported }).Wait(); !errors.Is(err, errors.ErrUnsupported) {
		t.Fatalf("err = %v", err)
	}
	b, endB := oracleStart(&g, "b", "b")
	endB()
	oracleWant(t, b, "b")
	endA()
	oracleWant(t, a, "a")
}
