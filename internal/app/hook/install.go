package hook

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tailscale/hujson"

	"github.com/pawl-dev/pawl/pkg/shell"
)

// installedLimit is the time that an installed hook asks the agent for.
const installedLimit = 10 * time.Minute

func (a Agent) events() []string { return []string{a.startEvent, a.stopEvent} }

func (a Agent) readSettings(folder string) (*document, error) {
	return readDocument(filepath.Join(folder, a.Settings))
}

// Install adds the hook to the agent's settings in a folder, with the name or the path by which the agent is to run Pawl.
// A hook that is there and can run is left as it is, since the user may have given it flags or another limit.
func (a Agent) Install(folder, program string) (isChanged bool, err error) {
	d, err := a.readSettings(folder)
	if err != nil {
		return false, err
	}
	if !a.isGrouped && !hasKey(d.top(), "version") {
		d.addMember(d.top(), 1, "version", 1)
	}
	for _, event := range a.events() {
		if hook := a.ownHook(d, event); hook != nil && a.checkProgram(hook) == nil {
			continue
		}
		a.removeFrom(d, event)
		if err := a.addTo(d, event, program); err != nil {
			return false, fmt.Errorf("%s: %w. Nothing was changed", d.path, err)
		}
		isChanged = true
	}
	if !isChanged {
		return false, nil
	}
	return true, d.write()
}

func (a Agent) addTo(d *document, event, program string) error {
	if !hasKey(d.top(), "hooks") {
		d.addMember(d.top(), 1, "hooks", struct{}{})
	}
	events, isObject := memberOf[*hujson.Object](d.top(), "hooks")
	if !isObject {
		return errors.New("hooks must be an object")
	}
	if !hasKey(events, event) {
		d.addMember(events, 2, event, []any{})
	}
	entries, isList := memberOf[*hujson.Array](events, event)
	if !isList {
		return fmt.Errorf("hooks.%s must be a list", event)
	}
	entry := map[string]any{
		"type":       "command",
		a.commandKey: shell.Quote(program, "hook", a.Name),
		a.limitKey:   int64(installedLimit / a.limitUnit),
	}
	if a.isGrouped {
		entry = map[string]any{"hooks": []any{entry}}
	}
	d.addElement(entries, 3, entry)
	return nil
}

// Uninstall takes the hook out of the agent's settings in a folder. It removes a file that held nothing else.
func (a Agent) Uninstall(folder string) (isChanged bool, err error) {
	d, err := a.readSettings(folder)
	if err != nil {
		return false, err
	}
	for _, event := range a.events() {
		isChanged = isChanged || a.ownHook(d, event) != nil
		a.removeFrom(d, event)
	}
	if !isChanged {
		return false, nil
	}
	isOwn := func(member hujson.ObjectMember) bool { return !a.isGrouped && keyOf(member) == "version" }
	if len(slices.DeleteFunc(slices.Clone(d.top().Members), isOwn)) > 0 || !d.root.IsStandard() {
		return true, d.write()
	}
	err = os.Remove(d.path)
	// This fails for a folder that holds more.
	_ = os.Remove(filepath.Dir(d.path))
	return true, err
}

// removeFrom takes Pawl's hooks out of one event, with whatever held nothing else.
func (a Agent) removeFrom(d *document, event string) {
	events, _ := memberOf[*hujson.Object](d.top(), "hooks")
	entries, found := entriesOf(d, event)
	if !found {
		return
	}
	isEmptied := removeElements(entries, func(entry hujson.Value) bool {
		if group, isGroup := memberOf[*hujson.Array](entry.Value, "hooks"); isGroup {
			return removeElements(group, a.isOwn)
		}
		return a.isOwn(entry)
	})
	if !isEmptied {
		return
	}
	removeMember(events, event)
	if len(events.Members) == 0 {
		removeMember(d.top(), "hooks")
	}
}

func entriesOf(d *document, event string) (*hujson.Array, bool) {
	events, found := memberOf[*hujson.Object](d.top(), "hooks")
	if !found {
		return nil, false
	}
	return memberOf[*hujson.Array](events, event)
}

// ownHook returns Pawl's hook for an event, or nil.
func (a Agent) ownHook(d *document, event string) hujson.ValueTrimmed {
	entries, found := entriesOf(d, event)
	if !found {
		return nil
	}
	for _, entry := range entries.Elements {
		hooks := []hujson.Value{entry}
		if group, isGroup := memberOf[*hujson.Array](entry.Value, "hooks"); isGroup {
			hooks = group.Elements
		}
		if i := slices.IndexFunc(hooks, a.isOwn); i >= 0 {
			return hooks[i].Value
		}
	}
	return nil
}

func (a Agent) isOwn(hook hujson.Value) bool { return a.programOf(hook.Value) != "" }

// programOf returns the program that a hook of Pawl's runs. It returns "" for any other hook.
func (a Agent) programOf(hook hujson.ValueTrimmed) string {
	command, _ := memberOf[hujson.Literal](hook, a.commandKey)
	for _, call := range shell.Calls(command.String()) {
		words := call.Program()
		if len(words) >= 3 && words[1] == "hook" && words[2] == a.Name && isPawl(words[0]) {
			return words[0]
		}
	}
	return ""
}

func (a Agent) checkProgram(hook hujson.ValueTrimmed) error {
	program := a.programOf(hook)
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("it runs %s, which cannot be found", program)
	}
	return nil
}

func (a Agent) isInstalledIn(folder string) bool {
	isThere, _ := a.Inspect(folder)
	return isThere
}

// Inspect reports whether the agent's settings in a folder have the hook. The error says why it would not work.
func (a Agent) Inspect(folder string) (isThere bool, err error) {
	d, err := a.readSettings(folder)
	if err != nil {
		return false, err
	}
	start := a.ownHook(d, a.startEvent)
	stop := a.ownHook(d, a.stopEvent)
	switch {
	case start == nil && stop == nil:
		return false, nil
	case start == nil || stop == nil:
		return true, fmt.Errorf("it needs both of the events %s and %s", a.startEvent, a.stopEvent)
	}
	if isOff, _ := memberOf[hujson.Literal](d.top(), "disableAllHooks"); isOff.Bool() {
		return true, errors.New("disableAllHooks turns it off")
	}
	return true, a.checkProgram(stop)
}

// limitIn returns the time that the agent gives its stop hook in a folder.
func (a Agent) limitIn(folder string) time.Duration {
	d, err := a.readSettings(folder)
	if err != nil {
		return a.defaultLimit
	}
	limit, _ := memberOf[hujson.Literal](a.ownHook(d, a.stopEvent), a.limitKey)
	if limit.Float() <= 0 {
		return a.defaultLimit
	}
	return time.Duration(limit.Float() * float64(a.limitUnit))
}
