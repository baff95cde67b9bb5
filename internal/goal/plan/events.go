package plan

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var errNoEvent = errors.New(`an event is an object with a type, as in {"id": "e1", "type": "constraint_changed", "note": "…"}`)

// Identify takes the id off a domain event. One that has none is known by its content.
func Identify(event contracts.JSON) (o contracts.Observation, err error) {
	if size(event) > contracts.MaxEventBytes {
		return o, fmt.Errorf("the event has %d bytes, and the limit is %d", size(event), contracts.MaxEventBytes)
	}
	var fields map[string]contracts.JSON
	if err := event.Decode(&fields); err != nil {
		return o, errNoEvent
	}
	if err := fields["type"].Decode(&o.Type); err != nil || o.Type == "" {
		return o, errNoEvent
	}
	id := fields["id"]
	delete(fields, "id")
	o.Event = contracts.JSONOf(fields)
	o.ID = strings.Trim(string(id), `"`)
	if id == "" {
		o.ID = contracts.DigestOf([]byte(o.Event)).Hex()[:12]
	}
	if !contracts.ValidID(o.ID) {
		return o, fmt.Errorf("the event's id %s is not 1 to 64 letters, digits, - or _", clip.Line(string(id), 100))
	}
	return o, nil
}

// Observe checks a domain event against the domain's schema, and returns it as an observation made at the given time.
func (r Rules) Observe(event contracts.JSON, now time.Time) (contracts.Observation, error) {
	o, err := Identify(event)
	o.Time = now
	if err != nil {
		return o, err
	}
	schema := r.Domain.Plans().Schemas.Events
	if schema == "" {
		return o, fmt.Errorf("the domain %s takes no events", r.Spec.Domain.ID)
	}
	if err := schema.Check(o.Event); err != nil {
		return o, fmt.Errorf("the event does not fit the schema of the domain %s: %w", r.Spec.Domain.ID, err)
	}
	return o, nil
}
