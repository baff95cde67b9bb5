package edit

import (
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// pair is a piece of the base and the one that it became. The first is nil for a new piece, and the second for one that is gone.
type pair struct {
	old, now *codebase.Piece
	kind     contracts.EditKind
	// oldImports and newImports are the imports that the two use and that differ.
	oldImports, newImports string
}

// pairing holds the pieces that have no partner yet.
type pairing struct {
	Interface
	old, now []*codebase.Piece
	pairs    []pair
}

// pairs finds what became of each piece in the changed files. It tries the surest way first.
func (c Change) pairs() []pair {
	p := pairing{Interface: c.Interface}
	keys := map[*codebase.Piece]string{}
	for _, name := range c.Tests {
		p.old = append(p.old, c.Base.Pieces(name)...)
		p.now = append(p.now, c.Candidate.Pieces(name)...)
	}
	for _, piece := range slices.Concat(p.old, p.now) {
		keys[piece] = codeOf(piece).key()
	}
	p.pairBy(func(piece *codebase.Piece) string { return identity(piece) + " " + keys[piece] })
	p.pairBy(func(piece *codebase.Piece) string { return ifNamed(piece, identity(piece)) })
	p.pairBy(func(piece *codebase.Piece) string { return piece.Name + " " + keys[piece] })
	p.pairBy(func(piece *codebase.Piece) string { return keys[piece] })
	p.pairBy(func(piece *codebase.Piece) string { return ifNamed(piece, piece.Name) })
	p.pairRest()

	for _, piece := range p.old {
		// A group's head does nothing by itself, and what was in it has pairs of its own.
		if !piece.IsGroup {
			p.pairs = append(p.pairs, pair{old: piece, kind: contracts.EditRewritten})
		}
	}
	for _, piece := range p.now {
		p.pairs = append(p.pairs, pair{now: piece, kind: p.kindOfNew(piece)})
	}
	return p.pairs
}

// identity returns a piece's file, the names of the groups around it, and its own.
func identity(p *codebase.Piece) string {
	text := p.Name
	for group := p.Parent; group != nil; group = group.Parent {
		text = group.Name + "/" + text
	}
	return p.Path + ":" + text
}

func ifNamed(p *codebase.Piece, key string) string {
	if p.Name == "" {
		return ""
	}
	return key
}

// pairBy pairs the pieces of one sort that have the same key, in their order. The key "" pairs nothing.
func (p *pairing) pairBy(keyOf func(*codebase.Piece) string) {
	type slot struct {
		key             string
		isTest, isGroup bool
	}
	waiting := map[slot][]*codebase.Piece{}
	for _, piece := range p.now {
		at := slot{keyOf(piece), piece.IsTest, piece.IsGroup}
		waiting[at] = append(waiting[at], piece)
	}
	isPaired := map[*codebase.Piece]bool{}
	for _, piece := range p.old {
		at := slot{keyOf(piece), piece.IsTest, piece.IsGroup}
		if at.key == "" || len(waiting[at]) == 0 {
			continue
		}
		partner := waiting[at][0]
		waiting[at] = waiting[at][1:]
		p.pairs = append(p.pairs, p.compared(piece, partner))
		isPaired[piece] = true
		isPaired[partner] = true
	}
	p.old = lists.Without(p.old, func(piece *codebase.Piece) bool { return isPaired[piece] })
	p.now = lists.Without(p.now, func(piece *codebase.Piece) bool { return isPaired[piece] })
}

// maxUnpaired bounds the work of pairRest.
const maxUnpaired = 500

// pairRest pairs each old piece with the new one that shares most of its words. That is a
// guess, and it excuses nothing: it only chooses what the piece is compared with, and is shown beside.
func (p *pairing) pairRest() {
	if len(p.old) > maxUnpaired || len(p.now) > maxUnpaired {
		return
	}
	var unpaired []*codebase.Piece
	for _, piece := range p.old {
		best := -1
		most := 0.5
		for i, other := range p.now {
			share := sharedWords(piece, other)
			if share > most && mayBecome(piece, other) {
				best = i
				most = share
			}
		}
		if best < 0 {
			unpaired = append(unpaired, piece)
			continue
		}
		p.pairs = append(p.pairs, p.compared(piece, p.now[best]))
		p.now = slices.Delete(p.now, best, best+1)
	}
	p.old = unpaired
}

// mayBecome reports whether two pieces are of one sort. A program that was a test as a whole may also become an ordinary test.
func mayBecome(old, now *codebase.Piece) bool {
	isSameSort := old.IsTest == now.IsTest && old.IsGroup == now.IsGroup
	return isSameSort || (isProgram(old) && now.IsTest)
}

// sharedWords returns the share of two pieces' words and constants that both have.
func sharedWords(a, b *codebase.Piece) float64 {
	ours := valuesOf(a)
	theirs := valuesOf(b)
	shared := 0
	for value := range ours {
		if theirs[value] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(ours), len(theirs), 1))
}

func (p *pairing) compared(old, now *codebase.Piece) pair {
	c := comparison{Interface: p.Interface, old: old, now: now}
	found := pair{old: old, now: now}
	found.kind, found.oldImports, found.newImports = c.imports()
	found.kind = further(found.kind, c.sequence(codeOf(old), codeOf(now), place{}))
	if identity(old) != identity(now) {
		found.kind = further(found.kind, contracts.EditMoved)
	}
	return found
}

// kindOfNew says how far a new piece goes for the old tests that can meet it.
func (p *pairing) kindOfNew(piece *codebase.Piece) contracts.EditKind {
	switch {
	case piece.IsTest || piece.IsGroup || piece.Is(syntax.Assertion):
		return unchanged
	case isMethod(piece) && p.New[piece.Name] && !piece.Is(syntax.Ambient):
		// A fake has gained a method that the code now asks for.
		return contracts.EditFollowed
	default:
		return contracts.EditRewritten
	}
}

func isMethod(p *codebase.Piece) bool {
	hasReceiver := p.Head+1 < p.End && p.File.Tokens[p.Head+1].Text == "("
	return p.Is(syntax.Function) && (hasReceiver || (p.Parent != nil && !codebase.Has(p.Parent, syntax.Test)))
}
