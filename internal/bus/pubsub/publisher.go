// Package pubsub adapts JetStream to Watermill, for jobs that may run for
// minutes: a message is pulled only when a worker is free, and is kept alive by
// heartbeats until it is settled.
package pubsub

import (
	"crypto/rand"
	"fmt"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
)

// Metadata keys that the adapter reads or sets. All other metadata travels as headers.
const (
	// SubjectKey holds the subject that a received message was published on.
	SubjectKey = "Pawl-Subject"
	// StoredKey holds when and where in its stream a received message was stored.
	StoredKey = "Pawl-Stored"
	// ErrorKey, set before a nack, is kept on the dead letter.
	ErrorKey = "Pawl-Error"
	// PoisonKey, set before a nack, sends the message to the dead letters at once.
	PoisonKey = "Pawl-Poison"

	uuidHeader = "Pawl-Uuid"
)

// Publisher stores messages in whichever stream covers their topic.
type Publisher struct {
	JetStream jetstream.JetStream
}

// Publish returns once the stream has acknowledged every message.
func (p Publisher) Publish(topic string, messages ...*message.Message) error {
	for _, m := range messages {
		out := &nats.Msg{Subject: topic, Data: m.Payload, Header: nats.Header{uuidHeader: {m.UUID}, jetstream.MsgIDHeader: {rand.Text()}}}
		for key, value := range m.Metadata {
			out.Header.Set(key, value)
		}
		if err := persist.Publish(m.Context(), p.JetStream, out); err != nil {
			return fmt.Errorf("publish on %s: %w", topic, err)
		}
	}
	return nil
}

// Close does nothing: the connection belongs to the caller.
func (Publisher) Close() error { return nil }

// received makes a Watermill message of one from the server. A sender cannot mark its own message as poison.
func received(in jetstream.Msg) *message.Message {
	m := message.NewMessage(in.Headers().Get(uuidHeader), in.Data())
	for key := range in.Headers() {
		if key != uuidHeader && key != PoisonKey && key != jetstream.MsgIDHeader {
			m.Metadata.Set(key, in.Headers().Get(key))
		}
	}
	m.Metadata.Set(SubjectKey, in.Subject())
	return m
}
