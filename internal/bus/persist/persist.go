// Package persist tries a request to JetStream again, through a reconnection or an election.
//
// Do is the loop, and the other functions are the requests that Pawl makes through it. A client gives up after
// a while with ErrUnavailable. A service's handlers run Patiently, and wait for as long as it takes.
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
	// tryTime bounds one try, since a request that went to a server which then died is never answered.
	tryTime = 4 * time.Second
	// patience bounds all the tries together, unless the context is patient.
	patience = 40 * time.Second
)

// ErrUnavailable says that the bus gave no answer, so nothing is known of what was asked.
var ErrUnavailable = errors.New("the bus does not answer")

// transientCodes are JetStream's codes for a cluster with no leader, and for an earlier publish that it has yet to commit.
var transientCodes = []jetstream.ErrorCode{10008, 10158, 10163}

// ErrFull says that the bus has no room for a message.
var ErrFull = errors.New("the bus is full")

const storeFailed jetstream.ErrorCode = 10077

// fullCodes are JetStream's codes for a limit of the account, the server or the stream.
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

// Do makes a request that is safe to repeat, and repeats it while it fails for a reason that may pass.
func Do[T any](ctx context.Context, conn *nats.Conn, request func(context.Context) (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = 20 * time.Millisecond
	waits.MaxInterval = time.Second
	limit := patience
	tell, patient := ctx.Value(patientKey{}).(func(error))
	if patient {
		limit = 0
	}
	earlier := conn.LastError()
	var told sync.Once

	try := func() (T, error) {
		bounded, cancel := context.WithTimeout(ctx, tryTime)
		defer cancel()
		answer, err := request(bounded)
		// The server reports a lack of permission on the connection, and never answers the request itself.
		latest := conn.LastError()
		isForbidden := errors.Is(latest, nats.ErrPermissionViolation) && !errors.Is(latest, earlier)
		switch {
		case isFull(err):
			err = fmt.Errorf("%w (%w): give NATS more room", ErrFull, err)
			if !patient {
				return answer, backoff.Permanent(err)
			}
		case !isTransient(err):
			// Success ends here too, since Permanent leaves nil as it is.
			return answer, backoff.Permanent(err)
		case isForbidden:
			return answer, backoff.Permanent(fmt.Errorf("this NATS user may not do that: %w", latest))
		default:
			err = fmt.Errorf("%w (%w): check that NATS is up and has room on its disk", ErrUnavailable, err)
		}
		if patient {
			told.Do(func() { tell(err) })
		}
		return answer, err
	}
	return backoff.Retry(ctx, try, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(limit))
}

func isFull(err error) bool {
	refused, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(fullCodes, refused.ErrorCode) && !Occupied(err)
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
