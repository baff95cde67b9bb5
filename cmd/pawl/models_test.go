package main

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/vendormock"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAKnownModelThinksAndIsPricedWithNoSetUp(t *testing.T) {
	u := newUser(t, answerProject())
	server := vendormock.Start(t, vendormock.Formats()[2], 0, mends, submits, mends, submits)
	u.env = append(u.env, "ANTHROPIC_API_KEY="+vendormock.Key, "ANTHROPIC_BASE_URL="+server.URL)
	flags := []string{"run", "--json", "find the answer", "--plan=single", "--model=anthropic/claude-sonnet-4-6"}

	r := u.pawl(0, append(flags, "--max-cost=0.3")...).result()
	assert.InDelta(t, 2*(30*3+60*0.3+10*3.75+10*15)/1e6, r.Usage.Cost, 1e-9)
	first := server.Requests()[0]
	assert.Equal(t, "high", first.Effort)
	assert.Less(t, first.Limit, 20_000, "30 cents buy no more output than that")

	u.pawl(0, append(flags, "--effort=low", "--max-output-tokens=9000")...)
	third := server.Requests()[2]
	assert.Equal(t, "low", third.Effort)
	assert.Equal(t, 9000, third.Limit)
}

func TestAReplyThatIsNotWhole(t *testing.T) {
	eachFormat(t, answerProject(), func(t *testing.T, v vendor) {
		cut := vendormock.Step{Tool: "write_file", Arguments: `{"path":"half","content":""}`, Stop: vendormock.CutOff}
		server := vendormock.Start(t, v.format, 0, cut, mends, submits)
		assert.Equal(t, []string{"answer.txt"}, v.run(server).exits(0).result().Files)
		assert.Contains(t, server.Requests()[1].Last(), "cut off")

		refusing := vendormock.Start(t, v.format, 0, vendormock.Step{Text: "I cannot.", Stop: vendormock.Filtered})
		r := v.run(refusing).exits(3).result()
		assert.Equal(t, contracts.ReasonProvider, r.Reason)
		assert.Contains(t, r.Detail, "--fallback-model")
		assert.NotContains(t, r.Detail, "--text-tools")
	})
}

func TestAnOutageIsWaitedOutAndADailyQuotaIsNot(t *testing.T) {
	v := vendor{newUser(t, answerProject()), vendormock.Formats()[0]}
	v.env = append(v.env, v.format.KeyVariable+"="+vendormock.Key)
	away := vendormock.Step{Status: http.StatusServiceUnavailable, RetryAfter: func() string { return "16" }}
	r := v.run(vendormock.Start(t, v.format, 0, mends, away, submits)).exits(0).result()
	assert.Equal(t, 2, r.Usage.ModelCalls)

	spent := vendormock.Step{Status: http.StatusTooManyRequests, Body: `{"error":{"message":"Limit reached on requests per day (RPD)."}}`}
	r = v.run(vendormock.Start(t, v.format, 0, spent)).exits(3).result()
	assert.Contains(t, r.Detail, "quota is used up")
}
