package rules

import (
	"testing"
)

func TestObjection(t *testing.T) {
	vetoed := []string{"objection: the change: It only knows the tests' inputs"}
	checkTable(t, objection, []example{
		{name: "there is none"},
		{name: "the model objects", objection: "It only knows the tests' inputs.", want: vetoed},
		{name: "no waiver lifts it", objection: "It only knows the tests' inputs.", spec: allowing("*"), want: vetoed},
	})
}
