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
		var reply contracts.Answer
		query, err := Decode[contracts.Query](m.Data)
		if err == nil {
			reply, err = answer(query)
		}
		if err != nil {
			reply = contracts.Answer{Error: err.Error()}
		}
		data, err := json.Marshal(reply)
		if err == nil {
			err = m.Respond(data)
			if errors.Is(err, nats.ErrMaxPayload) {
				err = m.Respond([]byte(`{"error":"the answer is too large for one message"}`))
			}
		}
		if err != nil {
			b.config.Log.Warn("cannot answer a query", "error", err)
		}
	})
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
