package option

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// flags returns the options that some words such as "max-turns=5" set.
func flags(t *testing.T, words string) (o Options) {
	t.Helper()
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		row, found := lists.Find(Table, func(row Option) bool { return row.Name == name })
		require.True(t, found, name)
		require.NoError(t, row.Set(&o, value), word)
	}
	return o
}

// sample returns a value that a row's flag takes.
func sample(row Option) string {
	switch row.Value.(type) {
	case toggle:
		return "true"
	case number[duration]:
		return "2s"
	default:
		return "2"
	}
}

func TestEachFieldHasOneRowThatSetsOnlyIt(t *testing.T) {
	var fields, keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Options]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key != "" && key != "off" {
			fields = append(fields, key)
		}
	}
	for _, row := range Table {
		keys = append(keys, row.Key())
		set := flags(t, row.Name+"="+sample(row))
		var written map[string]json.RawMessage
		require.NoError(t, contracts.JSONOf(set).Decode(&written))
		assert.Len(t, written, 1, row.Name)
		assert.Contains(t, written, row.Key())
		assert.Equal(t, contracts.JSONOf(set), contracts.JSONOf(Over(Options{}, set)), "%s survives from below", row.Name)
		assert.Equal(t, contracts.JSONOf(set), contracts.JSONOf(Over(set, Options{})), "%s survives from above", row.Name)
		assert.Contains(t, Groups(), row.Group, row.Name)
	}
	assert.ElementsMatch(t, fields, keys)
}

func TestMerging(t *testing.T) {
	for _, c := range []struct{ name, upper, lower, want string }{
		{"the upper value wins", "max-turns=5", "max-turns=9 timeout=2s", "max-turns=5 timeout=2s"},
		{"lists add up", "tolerate=b", "tolerate=a tolerate=b", "tolerate=a tolerate=b"},
		{"a chain is replaced", "fallback-model=b/2 fallback-model=a/1", "fallback-model=c/3", "fallback-model=b/2 fallback-model=a/1"},
		{"the stricter mode holds", "replan=automatic", "replan=Confirm", "replan=confirm"},
		{"a choice is in lower case", "plan=GRAPH", "", "plan=graph"},
		{"so is a digest", "approve=0123456789ABCDEF", "", "approve=0123456789abcdef"},
		{"a model takes the place of an agent", "model=a/1", "agent=run", "model=a/1"},
		{"an address stays with its provider", "model=a/1", "model=A/2 base-url=http://h", "model=a/1 base-url=http://h"},
		{"and goes to no other", "model=b/1", "model=a/2 base-url=http://h", "model=b/1"},
		{"zero is a temperature", "temperature=0", "temperature=1", "temperature=0"},
		{"off beats on", "review=false", "review=true ask=true", "review=false ask=true"},
		{"on beats off", "review=true", "review=false", "review=true"},
		{"off is passed up", "", "review=false", "review=false"},
		{"the last flag counts", "review=false review=true", "", "review=true"},
	} {
		merged := Over(flags(t, c.upper), flags(t, c.lower))
		assert.Equal(t, contracts.JSONOf(flags(t, c.want)), contracts.JSONOf(merged), c.name)
	}
}

func TestWhatAClientMayAskFor(t *testing.T) {
	operator := Over(flags(t, "review=true ask=true allow-host=a.example adjudicate-model=a/judge sandbox=landlock"), Defaults())
	for asked, refusal := range map[string]string{
		"max-turns=200 timeout=1m max-cost=99 shards=4": "",
		"model=b/other ask=false allow-host=a.example":  "",
		"sandbox=Landlock adjudicate-model=a/judge":     "",
		"approve=0123456789abcdef fault-time=5m":        "",
		"max-turns=201":                                 "max_turns: 201 is above the operator's limit of 200",
		"approval-timeout=25h":                          "approval_timeout: 25h0m0s is above the operator's limit of 24h0m0s",
		"review=false":                                  "review: the operator has turned it on",
		"sandbox=none":                                  "sandbox: only the operator",
		"base-url=http://elsewhere":                     "base_url: only the operator",
		"agent=run":                                     "agent: only the operator",
		"agent-env=KEY":                                 "agent_env: only the operator",
		"agent-path=/etc":                               "agent_path: only the operator",
		"allow-host=a.example,b.example":                "allow_host: only the operator",
		"bundle=/prompts":                               "bundle: only the operator",
		"config=/pawl.toml":                             "config: only the operator",
		"adjudicate-model=none":                         "adjudicate_model: the operator has set it",
		"fallback-model=b/lenient":                      "adjudicate_model: the operator has set it",
	} {
		err := Permit(flags(t, asked), operator)
		if refusal == "" {
			assert.NoError(t, err, asked)
		} else {
			assert.ErrorContains(t, err, refusal, asked)
		}
	}
}

func TestAClientCanLoosenNoLimit(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[contracts.Limits]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		row, _ := lists.Find(Table, func(row Option) bool { return row.Key() == key })
		assert.Equal(t, MayTighten, row.Client, key)
	}
}

func TestAWorkspacesLooseLimitIsDropped(t *testing.T) {
	kept, dropped := Within(flags(t, "max-turns=300 timeout=1m"), Defaults())
	assert.Equal(t, contracts.Limits{Timeout: duration(time.Minute)}, kept.Limits)
	assert.Equal(t, []string{"max_turns: 300 is above the operator's limit of 200"}, dropped)
}

func TestValuesThatAreRefused(t *testing.T) {
	require.NoError(t, Validate(Defaults()))
	for written, message := range map[string]string{
		`{"max_turns": 2001}`:                "max_turns: it must be from 1 to 2000",
		`{"max_tokens": -1}`:                 "max_tokens: it must be more than 0",
		`{"temperature": 2.5}`:               "temperature: it must be from 0 to 2",
		`{"plan": "many"}`:                   `plan: "many" is not one of auto, single, graph`,
		`{"bundle": "prompts"}`:              `bundle: "prompts" is not an absolute path`,
		`{"approve": "0123456789abcd"}`:      "approve: it must be the 16 hexadecimal digits",
		`{"approve": "hunter2hunter2hu"}`:    "approve: it must be the 16 hexadecimal digits",
		`{"agent": " "}`:                     "agent: it is blank",
		`{"allow_path": ["["]}`:              `allow_path: "[" is not a glob`,
		`{"off": ["model"]}`:                 `off: "model" is not the key of a switch`,
		`{"agent_env": ["KEY=hunter2"]}`:     "agent_env: give only the name",
		`{"base_url": "http://a:hunter2@h"}`: "base_url: it must be like",
		`{"allow_host": ["a:hunter2@h"]}`:    "allow_host: give only the host",
	} {
		var o Options
		require.NoError(t, json.Unmarshal([]byte(written), &o))
		err := Validate(o)
		require.ErrorContains(t, err, message)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAFlagsNumberMustBeAboveZero(t *testing.T) {
	for name, kind := range map[string]string{"max-turns": "a whole number", "max-cost": "a number of dollars", "timeout": "a duration"} {
		row, _ := lists.Find(Table, func(row Option) bool { return row.Name == name })
		for _, written := range []string{"0", "-1", "many", "NaN"} {
			assert.ErrorContains(t, row.Set(new(Options), written), "it must be "+kind, name)
		}
	}
}
