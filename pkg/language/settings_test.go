package language

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGraftingKeys(t *testing.T) {
	for name, c := range map[string]struct{ into, from, key, want string }{
		"a changed key":            {`{"a":2,"b":2}`, `{"a":1,"b":1}`, "a", `{"a":1,"b":2}`},
		"a new key":                {`{"a":2,"b":2}`, `{}`, "a", `{"b":2}`},
		"a deleted table":          {`{}`, `{"t":{"a":1,"b":1}}`, "t.a", `{"t":{"a":1}}`},
		"a glob":                   {`{"t":{"no1":2,"yes":2}}`, `{"t":{"no2":1}}`, "t.no*", `{"t":{"no2":1,"yes":2}}`},
		"no difference":            {`{ "a": 1 } // kept`, `{"a":1}`, "a", `{ "a": 1 } // kept`},
		"a table without the key":  {`{ }`, `{"t":{"b":1}}`, "t.a", `{ }`},
		"ours does not parse":      {`{"a":`, `{"a":1}`, "a", `{"a":`},
		"the other does not parse": {`{"a":2}`, `{"a":`, "a", `{"a":2}`},
	} {
		assert.Equal(t, c.want, string(JSON.Graft([]byte(c.into), []byte(c.from), c.key)), name)
	}
	assert.Nil(t, JSON.Graft(nil, []byte(`{"a":1}`), "a"), "a deleted document stays deleted")
	assert.JSONEq(t, `{"b":2}`, string(JSON.Graft([]byte(`{"a":2,"b":2}`), nil, "a")), "a new document loses the key")
}
