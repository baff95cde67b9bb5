package flight

import "testing"

func TestForgottenCallLeavesSuccessor(t *testing.T) {
	var g Group
	a, b := make(chan struct{}), make(chan struct{})
	defer close(b)
	old := g.Start("k", func() (string, error) { <-a; return "old", nil })
	g.Forget("k")
	next := g.Start("k", func() (string, error) { <-b; return "new", nil })
	close(a)
	old.Wait()
	if g.Start("k", func() (string, error) { return "extra", nil }) != next {
		t.Fatal("the running call was not shared")
	}
}
