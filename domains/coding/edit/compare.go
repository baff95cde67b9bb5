package edit

import (
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// unchanged is the kind of a piece that needs no edit.
const unchanged contracts.EditKind = ""

var kindsInOrder = []contracts.EditKind{
	unchanged, contracts.EditMoved, contracts.EditExtended, contracts.EditEnabled, contracts.EditFollowed, contracts.EditRewritten,
}

// further returns the kind that goes further.
func further(a, b contracts.EditKind) contracts.EditKind {
	return kindsInOrder[max(slices.Index(kindsInOrder, a), slices.Index(kindsInOrder, b))]
}

// comparison sets one old piece beside one new piece. Each of its methods returns how far the new code goes from the old.
type comparison struct {
	Interface
	old, now *codebase.Piece
}

// sequence compares two runs of nodes, such as two statements.
func (c comparison) sequence(old, now code, in place) (kind contracts.EditKind) {
	i := 0
	j := 0
	for kind != contracts.EditRewritten && (i < len(old) || j < len(now)) {
		if i < len(old) && j < len(now) && c.agree(old[i], now[j]) {
			kind = further(kind, c.nodes(old[i], now[j], c.placeOf(now, j, in)))
			i++
			j++
			continue
		}
		if i < len(old) && old[i].disables {
			kind = further(kind, contracts.EditEnabled)
			i = afterDisabler(old, i)
			continue
		}
		oldLength, newLength := c.following(old, i, now, j, in)
		if oldLength+newLength == 0 {
			return contracts.EditRewritten
		}
		kind = further(kind, contracts.EditFollowed)
		i += oldLength
		j += newLength
	}
	return kind
}

func afterDisabler(c code, at int) int {
	for at < len(c) && c[at].disables {
		at++
	}
	return at
}

// agree reports whether two nodes stand for each other, whatever is inside them.
func (c comparison) agree(old, now node) bool {
	if old.disables != now.disables || old.isGroup != now.isGroup {
		return false
	}
	return old.text == now.text || c.renamed(old.text) == now.text
}

// nodes compares two nodes that agree.
func (c comparison) nodes(old, now node, in place) contracts.EditKind {
	switch {
	case old.text != now.text:
		return contracts.EditFollowed
	case !old.isGroup || old.inner.key() == now.inner.key():
		return unchanged
	case in.callee == "struct":
		// These are only the types of a table's columns.
		return contracts.EditExtended
	}
	kind := contracts.EditRewritten
	if old.text == "{" {
		kind = c.parts(old.inner.statements(), now.inner.statements(), in, c.addedStatement)
	}
	if kind == contracts.EditRewritten {
		kind = c.parts(old.inner.elements(), now.inner.elements(), in, c.addedElement)
	}
	return kind
}

// addition says how far it goes to add a statement or an element in some place. It is last if no old one comes after it.
type addition func(added code, in place, isLast bool) contracts.EditKind

// parts compares two lists of statements or elements. Each old one must be there in its order, with only harmless additions between.
func (c comparison) parts(old, now []code, in place, add addition) (kind contracts.EditKind) {
	for kind != contracts.EditRewritten && len(now) > 0 {
		step := contracts.EditRewritten
		if len(old) > 0 {
			step = c.sequence(old[0], now[0], in)
		}
		switch {
		case step != contracts.EditRewritten:
			old = old[1:]
			now = now[1:]
		case len(old) > 0 && c.isConverted(old[0], now[0], in):
			step = contracts.EditFollowed
			old = old[1:]
			now = now[1:]
		case len(old) > 0 && onlyDisables(old[0]):
			step = contracts.EditEnabled
			old = old[1:]
		default:
			step = add(now[0], in, len(old) == 0)
			now = now[1:]
		}
		kind = further(kind, step)
	}
	if len(old) > 0 {
		return contracts.EditRewritten
	}
	return kind
}

func onlyDisables(c code) bool {
	return len(c) > 0 && lists.All(c, func(n node) bool { return n.disables })
}

// following returns how many old and new nodes differ here only because an interface did. Both are 0 if that is not why.
func (c comparison) following(old code, i int, now code, j int, in place) (oldLength, newLength int) {
	isBorrow := in.takesArguments && j <= i+1 && (now.at(j) == "&" || now.at(j) == "mut")
	if isBorrow {
		return 0, 1
	}
	if length := c.adaptation(now, j); length > 0 {
		return 0, length
	}
	oldLength = c.qualifiers(old, i)
	newLength = c.qualifiers(now, j)
	if oldLength < 0 || newLength < 0 {
		return 0, 0
	}
	return oldLength, newLength
}

// adaptation counts the nodes from an index on that only wait for a call, or take what it now returns.
func (c comparison) adaptation(now code, at int) int {
	afterReshapedCall := now.at(at-1) == "(" && c.Reshaped[now.at(at-2)]
	callsReshaped := now.has(func(n node) bool { return c.Reshaped[n.text] })
	isOneMoreResult := at < now.index(":=", "=") && (now.at(at+1) == "_" || now.at(at+1) == "err")
	switch next := now.at(at); {
	case next == "await" || next == "async":
		return 1
	case next == "." && now.at(at+1) == "await":
		return 2
	case afterReshapedCall && next == "?":
		return 1
	case afterReshapedCall && next == "." && now.at(at+1) == "unwrap":
		return 3
	case callsReshaped && next == "," && isOneMoreResult:
		return 2
	default:
		return 0
	}
}

// qualifiers counts the nodes from an index up to a name that has moved, if they only say where it is, as in "heat.". Otherwise it is -1.
func (c comparison) qualifiers(in code, start int) int {
	for at := start; at < len(in) && in[at].kind == syntax.Word; at += 2 {
		isLast := in.at(at+1) != "." && in.at(at+1) != "::"
		if c.Moved[in[at].text] && (isLast || !c.Moved[in.at(at+2)]) {
			return at - start
		}
		if isLast || !c.isPlace(in[at].text) {
			break
		}
	}
	return -1
}
