// Package persist tries a request to JetStream again, through a reconnection or an election.
package persist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A request that went to a server which then died is never answered.
	tryTime  = 4 * time.Second
	patience = 40 * time.Second
)

// ErrUnavailable says that the bus gave no answer, so nothing is known of what was asked.
var ErrUnavailable = errors.New("the bus does not answer")

// JetStream's codes for a cluster with no leader, and for an earlier publish that it has yet to commit.
var transientCodes = []jetstream.ErrorCode{10008, 10158, 10163}

// ErrFull says that the bus has no room for a message.
var ErrFull = errors.New("the bus is full")

const storeFailed jetstream.ErrorCode = 10077

// JetStream's codes for a limit of the account, the server or the stream.
var fullCodes = []jetstream.ErrorCode{10002, 10023, 10047, storeFailed}

// Occupied reports whether a message was refused because its subject already holds one.
func Occupied(err error) bool {
	refused, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refused.ErrorCode == storeFailed && strings.Contains(refused.Description, "per subject")
}

type patientKey struct{}

// Patiently returns a context whose requests wait for as long as the bus is away or full, and tell of that once.
// Work that has been done is then neither lost nor held against its goal.
func Patiently(ctx context.Context, tell func(error)) context.Context {
	return context.WithValue(ctx, patientKey{}, tell)
}

// Do makes a request that is safe to repeat.
func Do[T any](ctx context.Context, conn *nats.Conn, request func(context.Context) (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	earlier := conn.LastError()
	limit := patience
	waits.InitialInterval = 20 * time.Millisecond
	waits.MaxInterval = time.Second
	var told sync.Once
	tell, patient := ctx.Value(patientKey{}).(func(error))
	if patient {
		limit = 0
	}
	return backoff.Retry(ctx, func() (T, error) {
		try, cancel := context.WithTimeout(ctx, tryTime)
		defer cancel()
		answer, err := request(try)
		refused, _ := errors.AsType[*jetstream.APIError](err)
		switch said := conn.LastError(); {
		case refused != nil && slices.Contains(fullCodes, refused.ErrorCode) && !Occupied(err):
			err = fmt.Errorf("%w (%w): give NATS more room", ErrFull, err)
			if !patient {
				return answer, backoff.Permanent(err)
			}
		case !isTransient(err):
			return answer, backoff.Permanent(err)
		// The server tells of a refusal beside the request, and never answers it.
		case errors.Is(said, nats.ErrPermissionViolation) && !errors.Is(said, earlier):
			return answer, backoff.Permanent(fmt.Errorf("this NATS user may not do that: %w", said))
		default:
			err = fmt.Errorf("%w (%w): check that NATS is up and has room on its disk", ErrUnavailable, err)
		}
		if patient {
			told.Do(func() { tell(err) })
		}
		return answer, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(limit))
}

func isTransient(err error) bool {
	if refused, ok := errors.AsType[*jetstream.APIError](err); ok {
		return slices.Contains(transientCodes, refused.ErrorCode)
	}
	return slices.ContainsFunc([]error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrReconnectBufExceeded, nats.ErrDisconnected,
		jetstream.ErrNoStreamResponse, jetstream.ErrInvalidJSAck,
	}, func(kind error) bool { return errors.Is(err, kind) })
}

// Publish stores a message once, however many tries that takes. It needs an id header.
func Publish(ctx context.Context, js jetstream.JetStream, m *nats.Msg) error {
	_, err := Do(ctx, js.Conn(), func(ctx context.Context) (*jetstream.PubAck, error) { return js.PublishMsg(ctx, m) })
	return err
}

// Stream looks a stream up.
func Stream(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, error) {
	return Do(ctx, js.Conn(), func(ctx context.Context) (jetstream.Stream, error) { return js.Stream(ctx, name) })
}

// Next returns the first message after a sequence number that matches a filter, or nil.
func Next(ctx context.Context, conn *nats.Conn, stream jetstream.Stream, filter string, after uint64) (*jetstream.RawStreamMsg, error) {
	return orNil(Do(ctx, conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(filter))
	}))
}

// Last returns the latest message on a subject, or nil.
func Last(ctx context.Context, conn *nats.Conn, stream jetstream.Stream, subject string) (*jetstream.RawStreamMsg, error) {
	return orNil(Do(ctx, conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(ctx, subject)
	}))
}

func orNil(m *jetstream.RawStreamMsg, err error) (*jetstream.RawStreamMsg, error) {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return m, err
}

// Subjects counts a stream's messages on each subject that matches a filter.
func Subjects(ctx context.Context, js jetstream.JetStream, name, filter string) (map[string]uint64, error) {
	// Info writes to its handle, so this one is not shared.
	stream, err := Stream(ctx, js, name)
	if err != nil {
		return nil, err
	}
	info, err := Do(ctx, js.Conn(), func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	})
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// Purge removes a stream's messages on the subjects that match a filter.
func Purge(ctx context.Context, conn *nats.Conn, stream jetstream.Stream, filter string, options ...jetstream.StreamPurgeOpt) error {
	_, err := Do(ctx, conn, func(ctx context.Context) (any, error) {
		return nil, stream.Purge(ctx, append(options, jetstream.WithPurgeSubject(filter))...)
	})
	return err
}
