package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// AnswerQueries answers ledger queries for as long as the connection lasts.
// They are plain requests: nothing is stored, so nothing is retried.
func (b *Bus) AnswerQueries(answer func(contracts.Query) (contracts.Answer, error)) error {
	_, err := b.js.Conn().Subscribe(contracts.Queries.Filter(), func(m *nats.Msg) {
		if err := respond(m, answerTo(m.Data, answer)); err != nil {
			b.config.Log.Warn("cannot answer a query", "error", err)
		}
	})
	return err
}

// answerTo returns the answer to an encoded query. Any error is put into the answer, for the asker to see.
func answerTo(data []byte, answer func(contracts.Query) (contracts.Answer, error)) contracts.Answer {
	query, err := Decode[contracts.Query](data)
	if err != nil {
		return contracts.Answer{Error: err.Error()}
	}
	reply, err := answer(query)
	if err != nil {
		return contracts.Answer{Error: err.Error()}
	}
	return reply
}

func respond(m *nats.Msg, reply contracts.Answer) error {
	data, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	err = m.Respond(data)
	if errors.Is(err, nats.ErrMaxPayload) {
		return m.Respond([]byte(`{"error":"the answer is too large for one message"}`))
	}
	return err
}

// Query asks the ledger service.
func (b *Bus) Query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	patience := time.Minute
	if query.Verify {
		patience = time.Hour
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var answer contracts.Answer
	data, err := json.Marshal(query)
	if err != nil {
		return answer, err
	}
	m, err := b.js.Conn().RequestWithContext(ctx, contracts.Queries.Subject(query), data)
	if err != nil {
		return answer, fmt.Errorf("the ledger did not answer (%w): check that `pawl serve ledger` is running", err)
	}
	if err := json.Unmarshal(m.Data, &answer); err != nil {
		return answer, fmt.Errorf("read the ledger's answer: %w", err)
	}
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}
