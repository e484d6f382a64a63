// Package lzma reads and writes the .xz, .lzma and raw formats of liblzma, with its filters.
//
// The encoder parses greedily with one byte of look-ahead, like liblzma's fast mode, so its output
// is somewhat larger than that of the higher presets.
package lzma

import (
	"errors"
	"slices"
)

// The kinds of failure that liblzma tells apart.
var (
	ErrFormat  = errors.New("not a recognised format")
	ErrOptions = errors.New("invalid or unsupported options")
	ErrData    = errors.New("corrupt data")
	ErrCheck   = errors.New("unsupported integrity check")
	ErrMemory  = errors.New("memory limit exceeded")

	errPause = errors.New("paused")
)

const (
	minMatch   = 2
	maxMatch   = 273
	endMarker  = 1<<32 - 1 // the distance that ends a stream
	matchState = 7         // states from here on follow a match
)

// chance is how likely the next bit is to be 0, out of 2048. It is stored less a half,
// so that a zeroed model is a fresh one.
type chance int16

func (c chance) split(width uint32) uint32 { return width >> 11 * uint32(c+1024) }
func (c *chance) sawZero()                 { *c += (1024 - *c) >> 5 }
func (c *chance) sawOne()                  { *c -= (1024 + *c) >> 5 }

type lengthModel struct {
	notLow, notMiddle chance
	low, middle       [16][8]chance
	high              [256]chance
}

// properties say how much context predicts a symbol: bits of the previous byte and of the
// position for a literal, and bits of the position for the rest.
type properties struct{ lc, lp, pb uint32 }

func (p properties) valid() bool { return p.lc <= 4 && p.lp <= 4 && p.lc+p.lp <= 4 && p.pb <= 4 }
func (p properties) pack() byte  { return byte((p.pb*5+p.lp)*9 + p.lc) }

func unpackProperties(c byte) properties {
	return properties{uint32(c % 9), uint32(c / 9 % 5), uint32(c / 45)}
}

// model is what both ends of a stream learn as it goes.
type model struct {
	properties
	state  int
	recent [4]uint32 // the last distances, each less one

	isMatch, isLong                         [12][16]chance
	isRecent, notFirst, notSecond, notThird [12]chance
	slot                                    [4][64]chance
	near                                    [128]chance
	align                                   [16]chance
	newLength, recentLength                 lengthModel
	literals                                []chance
}

func (m *model) reset(p properties) {
	size := 0x300 << (p.lc + p.lp)
	*m = model{properties: p, literals: slices.Grow(m.literals[:0], size)[:size]}
	clear(m.literals)
}

func (m *model) literalChances(position int64, previous byte) []chance {
	context := uint32(position)&(1<<m.lp-1)<<m.lc | uint32(previous)>>(8-m.lc)
	return m.literals[0x300*context:][:0x300]
}

func (m *model) afterLiteral() {
	m.state = int("\x00\x00\x00\x00\x01\x02\x03\x04\x05\x06\x04\x05"[m.state])
}

// advance moves to one of two states, by whether the last symbol was a literal.
func (m *model) advance(fromLiteral, fromMatch int) {
	if m.state < matchState {
		m.state = fromLiteral
	} else {
		m.state = fromMatch
	}
}

// promote puts distance first among the recent ones, in place of number i.
func (m *model) promote(i int, distance uint32) {
	for ; i > 0; i-- {
		m.recent[i] = m.recent[i-1]
	}
	m.recent[0] = distance
}
