// Package regex runs the programs that Python's re._compiler writes.
//
// A program is parsed into a tree, which validates it, and the tree is compiled to a graph of
// instructions for a backtracking machine. Every instruction knows which bytes a match can go on
// with from there, so most alternatives are dismissed without being tried, and a repeat whose
// characters cannot start what follows leaves nothing to backtrack into.
//
// Positions are byte offsets. A subject is either bytes, one character each, which also serves for
// ASCII text, or text in the encoding of package wtf8. Each has its own graph, built on first use.
// The only locale is "C", so re.LOCALE follows ASCII.
package regex

import (
	"errors"
	"sync/atomic"
)

// The constants of the code format that _sre publishes.
const (
	Magic     = 20230612
	CodeSize  = 4
	MaxRepeat = 1<<32 - 1
	MaxGroups = 1<<30 - 1
)

var (
	// ErrInvalid reports a malformed program.
	ErrInvalid = errors.New("invalid SRE code")
	// ErrMemory reports a match that has too many alternatives to remember.
	ErrMemory = errors.New("regular expression needs too much memory")
)

// An Encoding says how a subject's bytes make characters.
type Encoding uint8

// The encodings.
const (
	Bytes Encoding = iota
	Text
)

// A Regexp is a validated program. Any number of goroutines may use it at once.
type Regexp struct {
	code     []uint32
	groups   int
	programs [2]atomic.Pointer[program] // by Encoding
}

// Compile validates code, which has the given number of capturing groups, and keeps it.
func Compile(code []uint32, groups int) (*Regexp, error) {
	if groups < 0 || groups > MaxGroups {
		return nil, ErrInvalid
	}
	tree, err := parse(code, groups, Bytes)
	if err != nil {
		return nil, err
	}
	re := &Regexp{code: code, groups: groups}
	re.programs[Bytes].Store(compile(tree, groups, Bytes))
	return re, nil
}

// Code returns the program as it was given.
func (re *Regexp) Code() []uint32 { return re.code }

func (re *Regexp) program(encoding Encoding) *program {
	p := re.programs[encoding].Load()
	if p == nil {
		tree, _ := parse(re.code, re.groups, encoding) // Compile has accepted the same code
		p = compile(tree, re.groups, encoding)
		re.programs[encoding].Store(p)
	}
	return p
}
