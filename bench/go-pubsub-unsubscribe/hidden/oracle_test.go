package bus_test

import (
	"strings"
	"testing"
	"time"

	"example.com/bus"
)

func oracleWithin(t *testing.T, f func()) {
	t.Helper()
	done := make(chan struct{})
	go func() { defer close(done); f() }()
	select {
	case <-done:
	case <-time.After(3 * time.Second):
		t.Fatal("deadlock")
	}
}

func TestOracleReentry(t *testing.T) {
	var b bus.Bus
	var log []string
	note := func(name string) func(string) { return func(m string) { log = append(log, name+m) } }
	var cancelA, cancelB func()
	cancelA = b.Subscribe("x.y", func(m string) {
		note("a")(m)
		cancelA()
		cancelB()
		cancelB()
		b.Subscribe("x.*", note("late"))
		b.Publish("inner", "0")
	})
	cancelB = b.Subscribe("x.y", note("b"))
	b.Subscribe("*.y", note("c"))
	b.Subscribe("*", note("inner"))
	var first, second int
	oracleWithin(t, func() { first, second = b.Publish("x.y", "1"), b.Publish("x.y", "2") })
	if got := strings.Join(log, " "); got != "a1 inner0 c1 c2 late2" || first != 2 || second != 2 {
		t.Fatalf("got %q, %d, %d", got, first, second)
	}
}

func TestOracleSlowHandler(t *testing.T) {
	var b bus.Bus
	entered, release, result := make(chan struct{}), make(chan struct{}), make(chan int, 1)
	b.Subscribe("slow", func(string) { close(entered); <-release })
	cancel := b.Subscribe("slow", func(string) {})
	b.Subscribe("fast", func(string) {})
	go func() { result <- b.Publish("slow", "") }()
	var fast, slow int
	oracleWithin(t, func() {
		<-entered
		fast = b.Publish("fast", "")
		cancel()
		close(release)
		slow = <-result
	})
	if fast != 1 || slow != 1 {
		t.Fatalf("fast = %d, slow = %d", fast, slow)
	}
}
