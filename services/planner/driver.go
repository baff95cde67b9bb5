package planner

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// port is all the I/O that the driver does. It may crash before or after any of it.
type port interface {
	Read(ctx context.Context, goal string, after eventlog.Position) ([]journal.Sealed, eventlog.Position, error)
	Append(ctx context.Context, record journal.Sealed, after eventlog.Position) error
	Ask(ctx context.Context, request core.Request) error
	Announce(ctx context.Context, result contracts.Result) error
}

// rulebook finds the domain's hooks for a goal.
type rulebook interface {
	// Rules returns catalog.ErrVersion, and rules with no domain, if this build lacks the goal's.
	Rules(ctx context.Context, spec contracts.Digest) (plan.Rules, error)
	Installed(spec contracts.Spec) contracts.DomainRef
}

// driver runs the core against the goals' logs.
type driver struct {
	port port
	book rulebook
	now  func() awake.Reading
	// key signs each goal's last record.
	key ed25519.PrivateKey
	// wrote is told of every record that this driver appends.
	wrote func(context.Context, journal.Sealed)
	// goals maps an id to its *goal. It only saves replaying the logs of open goals, so nothing is lost with it.
	goals sync.Map
}

// goal is a log, folded as far as it has been read.
type goal struct {
	sync.Mutex
	state     core.State
	head      journal.Head
	position  eventlog.Position
	rules     *plan.Rules
	signature *contracts.Signature
	// asleep is how long this process had slept when it last decided on the goal.
	asleep time.Duration
	// status is the string that statusOf returns. The meters read it without the lock.
	status atomic.Value
}

func newDriver(p port, book rulebook, now func() awake.Reading) *driver {
	return &driver{port: p, book: book, now: now, wrote: func(context.Context, journal.Sealed) {}}
}

// drive loads a goal, decides, appends, and publishes what is pending. The
// caller acknowledges the input only afterwards, so recovery is this same path.
func (d *driver) drive(ctx context.Context, id string, in core.Input) error {
	if !contracts.ValidID(id) {
		return bus.Poison(fmt.Errorf("%q is not a goal id", id))
	}
	telemetry.About(ctx, id)
	entry, _ := d.goals.LoadOrStore(id, &goal{asleep: d.now().Asleep})
	g := entry.(*goal)
	g.Lock()
	defer g.Unlock()
	err := d.record(ctx, id, g, in)
	if !g.state.Opened() || g.state.Ended() {
		d.goals.CompareAndDelete(id, g)
	}
	if err != nil {
		return err
	}
	if in.Open != nil && in.Open.Submission != g.state.Terms.Submission {
		return bus.Poison(fmt.Errorf("the id %s belongs to another goal: submit this one under a new id", id))
	}
	err = d.publish(g.inTrace(ctx), g)
	if errors.Is(err, nats.ErrMaxPayload) && !g.state.Ended() {
		return d.failLatestRequest(ctx, id, g)
	}
	return err
}

// failLatestRequest answers a request that is too large to publish, since trying again would never help.
func (d *driver) failLatestRequest(ctx context.Context, id string, g *goal) error {
	failure := contracts.Fail(contracts.ReasonBudget, errors.New("the conversation has outgrown the largest message that the bus takes"))
	if err := d.record(ctx, id, g, core.Input{Answer: &core.Answer{Request: g.state.Requests, Failure: failure}}); err != nil {
		return err
	}
	return d.publish(ctx, g)
}

func (g *goal) inTrace(ctx context.Context) context.Context {
	return bus.InTrace(ctx, g.state.Terms.Trace)
}

// record appends what follows from the input. If another planner appended
// first, it decides again on what that one wrote.
func (d *driver) record(ctx context.Context, id string, g *goal, in core.Input) error {
	for {
		if err := d.catchUp(ctx, id, g); err != nil {
			return err
		}
		if err := d.addRules(ctx, g, &in); err != nil {
			return err
		}
		now := d.now()
		in.Now = now.Time.UTC()
		in.Slept = now.Asleep - g.asleep
		events := core.Decide(g.state, in)
		if len(events) == 0 {
			g.asleep = now.Asleep
			return nil
		}
		err := d.appendEvents(ctx, id, g, in.Now, events)
		if errors.Is(err, eventlog.ErrConflict) {
			continue
		}
		if err != nil {
			return err
		}
		g.asleep = now.Asleep
		return d.catchUp(ctx, id, g)
	}
}

// appendEvents writes one record after the last that has been read. It returns eventlog.ErrConflict if the log has gone on since.
func (d *driver) appendEvents(ctx context.Context, id string, g *goal, at time.Time, events []contracts.Event) error {
	record, err := g.head.Seal(id, at, events)
	if err != nil {
		return err
	}
	record, err = journal.Sign(record, d.key)
	if err != nil {
		return err
	}
	if err := d.port.Append(g.inTrace(ctx), record, g.position); err != nil {
		return err
	}
	d.wrote(g.inTrace(ctx), record)
	return nil
}

// addRules gives an input the goal's rules. A planner that lacks them leaves workers' replies
// to another, but can still refuse what needs the domain, and end the goal.
func (d *driver) addRules(ctx context.Context, g *goal, in *core.Input) error {
	spec := g.state.Terms.Spec
	if spec == "" || g.state.Ended() || in.Cancel {
		return nil
	}
	rules, err := d.rulesOf(ctx, g)
	in.Rules = rules
	if blob.IsDamage(err) {
		cause := fmt.Errorf("the goal's settings cannot be read (%w). Start it again, which stores them anew", err)
		in.Fault = contracts.Fail(contracts.ReasonEnvironment, cause)
		return nil
	}
	canDoWithout := errors.Is(err, catalog.ErrVersion) && in.Answer == nil
	if err != nil && !canDoWithout {
		return err
	}
	if in.Response != nil || in.Event != nil {
		in.Rules.Installed = d.book.Installed(in.Rules.Spec)
	}
	return nil
}

// rulesOf loads a goal's rules, and keeps them once that has succeeded.
func (d *driver) rulesOf(ctx context.Context, g *goal) (plan.Rules, error) {
	if g.rules != nil {
		return *g.rules, nil
	}
	rules, err := d.book.Rules(ctx, g.state.Terms.Spec)
	if err != nil {
		return rules, err
	}
	g.rules = &rules
	return rules, nil
}

// catchUp folds in the records that have been appended since the log was last read.
func (d *driver) catchUp(ctx context.Context, id string, g *goal) error {
	records, position, err := d.port.Read(ctx, id, g.position)
	if err != nil {
		return err
	}
	state := g.state
	head := g.head
	for _, record := range records {
		if err := head.Admits(record); err != nil {
			return bus.Poison(fmt.Errorf("the log of %s is broken: %w", id, err))
		}
		state = core.Replay(state, record)
		head = record.Head()
		g.signature = record.Signature
	}
	g.state = state
	g.head = head
	g.position = position
	g.status.Store(statusOf(state))
	return nil
}

// publish sends out the goal's result if it has ended, and otherwise all of its outstanding requests.
func (d *driver) publish(ctx context.Context, g *goal) error {
	if g.state.Ended() {
		result := journal.Stamp(g.state.Result, g.head.Digest)
		result.Signature = cmp.Or(g.signature, result.Signature)
		return d.port.Announce(ctx, result)
	}
	// Each request hangs from the goal's first span, so that a long goal is a wide trace and not a deep one.
	ctx = bus.Under(ctx, g.state.Terms.Trace)
	for _, request := range core.Pending(g.state) {
		if err := d.port.Ask(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// states yields the goals that are in memory.
func (d *driver) states(yield func(string, core.State) bool) {
	for id, entry := range d.goals.Range {
		g := entry.(*goal)
		g.Lock()
		state := g.state
		g.Unlock()
		if !yield(id.(string), state) {
			return
		}
	}
}

// tickOverdue gives a tick to the goals whose time has run out, or whose timer has.
func (d *driver) tickOverdue(ctx context.Context) error {
	var errs []error
	for id, state := range d.states {
		due := state.Due()
		if due.IsZero() || d.now().Time.Before(due) {
			continue
		}
		err := d.drive(ctx, id, core.Input{})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
