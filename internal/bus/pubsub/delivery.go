package pubsub

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
)

// deliver sees one message through to an ack, a retry or the dead letters.
func (s *Subscriber) deliver(ctx context.Context, in jetstream.Msg, out chan<- *message.Message) {
	ctx, cancel := either(ctx, s.handling)
	defer cancel()
	if err := s.settle(ctx, in, out); err != nil {
		s.config.Log.Warn("cannot settle a message, so it will come again", "subject", in.Subject(), "error", err)
	}
}

// settle has a message handled, unless it is in hand already, and tells the server what became of it.
func (s *Subscriber) settle(ctx context.Context, in jetstream.Msg, out chan<- *message.Message) error {
	meta, err := in.Metadata()
	if err != nil {
		return err
	}
	// A process that was stopped has missed its heartbeats, and gets again what it is still working on.
	stored := fmt.Sprint(meta.Timestamp.UnixNano(), " ", meta.Sequence.Stream)
	if _, isInHand := s.inHand.LoadOrStore(stored, true); isInHand {
		return nil
	}
	tellServer := s.handle(ctx, in, stored, int(meta.NumDelivered), out)
	// The next delivery may come before the answer has returned.
	s.inHand.Delete(stored)
	return tellServer()
}

// answer tells the server what became of a message.
type answer func() error

// handle passes a message on, waits for what becomes of it, and returns the answer that the server is to get.
func (s *Subscriber) handle(ctx context.Context, in jetstream.Msg, stored string, deliveries int, out chan<- *message.Message) answer {
	limit := s.config.MaxDeliveries
	if limit > 0 && deliveries > limit {
		return func() error { return s.deadLetter(ctx, in, fmt.Sprintf("%d workers took it and were lost", limit)) }
	}
	m := received(in)
	m.SetContext(ctx)
	m.Metadata.Set(StoredKey, stored)
	heartbeat := time.NewTicker(s.config.AckWait / 3)
	defer heartbeat.Stop()
	for {
		select {
		case out <- m:
			// A nil channel is never ready, so the message is passed on only once.
			out = nil
		case <-heartbeat.C:
			// A missed beat costs a redelivery at worst.
			_ = in.InProgress()
		case <-m.Acked():
			return in.Ack
		case <-m.Nacked():
			return s.answerToFailure(ctx, in, m, deliveries)
		case <-ctx.Done():
			select {
			case <-m.Acked():
				return in.Ack
			default:
				return in.Nak
			}
		}
	}
}

// answerToFailure chooses among giving a message back at once, giving it up, and trying it again after a wait.
func (s *Subscriber) answerToFailure(ctx context.Context, in jetstream.Msg, m *message.Message, deliveries int) answer {
	if ctx.Err() != nil {
		return in.Nak
	}
	if deliveries == s.config.MaxDeliveries || m.Metadata.Get(PoisonKey) != "" {
		return func() error { return s.deadLetter(ctx, in, m.Metadata.Get(ErrorKey)) }
	}
	delay := s.config.RetryDelay * time.Duration(min(deliveries, 10))
	return func() error { return in.NakWithDelay(delay) }
}

// deadLetter stores a dead letter, and only then takes the message off its queue.
func (s *Subscriber) deadLetter(ctx context.Context, in jetstream.Msg, why string) error {
	const maxWhy = 2000
	why = strings.Join(strings.Fields(why[:min(len(why), maxWhy)]), " ")
	s.config.Log.Error("dead letter", "subject", in.Subject(), "error", why)
	letter := &nats.Msg{Subject: s.config.DeadLetters + in.Subject(), Data: in.Data(), Header: nats.Header{}}
	for key, values := range in.Headers() {
		// The server's own headers were instructions about the first publish.
		if !strings.HasPrefix(key, "Nats-") {
			letter.Header[key] = values
		}
	}
	letter.Header.Set(ErrorKey, why)
	letter.Header.Set(jetstream.MsgIDHeader, rand.Text())
	// A message that only just fitted has no room for the reason beside it.
	if room := int(s.js.Conn().MaxPayload()); letter.Size() > room {
		letter.Header = nats.Header{ErrorKey: {why}, jetstream.MsgIDHeader: {rand.Text()}}
		letter.Data = letter.Data[:min(len(letter.Data), room/2)]
	}
	if err := persist.Publish(ctx, s.js, letter); err != nil {
		return err
	}
	return in.Ack()
}
