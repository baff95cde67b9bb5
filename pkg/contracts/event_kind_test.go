package contracts_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestEveryPointerOfAnEventHasItsKind(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[contracts.Event]()) {
		if field.Type.Kind() != reflect.Pointer {
			continue
		}
		var event contracts.Event
		reflect.ValueOf(&event).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		assert.Equal(t, contracts.EventKind(jsonName), event.Kind(), "the kind of an event with %s set", field.Name)
	}
}

func TestAnEventWithNoPointerHasNoKind(t *testing.T) {
	event := contracts.Event{Place: contracts.Place{Step: "s1", Branch: 1}, Request: 3}
	assert.Empty(t, event.Kind())
}
