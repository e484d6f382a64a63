// Package random is the _random module: the Mersenne Twister MT19937, seeded as CPython seeds it.
package random

import (
	"math/big"
	"math/rand/v2"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_random", "The generator behind the random module.")

var randomType = object.NewType(object.TypeSpec{
	Name: "_random.Random", Flags: object.Subclassable, Doc: "A generator of random numbers with a state of its own.",
})

//taipan:exec module
func addTypes(t *Thread, m *object.Module) error {
	m.AddType(t, randomType)
	return nil
}

const (
	stateWords = 624
	middleWord = 397
)

type twister struct {
	words [stateWords]uint32
	used  int
}

func (s *twister) twist() {
	step := func(high, low, middle uint32) uint32 {
		y := high&(1<<31) | low&^(1<<31)
		return middle ^ y>>1 ^ -(y&1)&0x9908b0df
	}
	w := &s.words
	for i := range stateWords - middleWord {
		w[i] = step(w[i], w[i+1], w[i+middleWord])
	}
	for i := stateWords - middleWord; i < stateWords-1; i++ {
		w[i] = step(w[i], w[i+1], w[i+middleWord-stateWords])
	}
	w[stateWords-1], s.used = step(w[stateWords-1], w[0], w[middleWord-1]), 0
}

// next returns the top n bits of the next word, for n up to 32.
func (s *twister) next(n int) uint64 {
	if s.used >= stateWords {
		s.twist()
	}
	y := s.words[s.used]
	s.used++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return uint64(y^y>>18) >> (uint(32-n) & 63)
}

// next64 returns n bits, for n from 1 to 64, low word first.
func (s *twister) next64(n int) uint64 {
	if n <= 32 {
		return s.next(n)
	}
	return s.next(32) | s.next(n-32)<<32
}

// seed spreads a key of any length over the state.
func (s *twister) seed(key []uint32) {
	w := &s.words
	w[0], s.used = 19650218, stateWords
	spread := func(i int) uint32 { return w[i-1] ^ w[i-1]>>30 }
	for i := 1; i < stateWords; i++ {
		w[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	advance := func() {
		if i++; i == stateWords {
			w[0], i = w[stateWords-1], 1
		}
	}
	for n := range max(stateWords, len(key)) {
		j := n % len(key)
		w[i] = (w[i] ^ spread(i)*1664525) + key[j] + uint32(j)
		advance()
	}
	for range stateWords - 1 {
		w[i] = (w[i] ^ spread(i)*1566083941) - uint32(i)
		advance()
	}
	w[0] = 1 << 31
}

type generator struct {
	object.Header
	mutex object.Mutex
	state twister
}

func (g *generator) set(t *Thread, state *twister) {
	t.Lock(&g.mutex)
	g.state = *state
	t.Unlock(&g.mutex)
}

//taipan:slot randomType.New
func newGenerator(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[generator](t, cls).Value(), nil
}

// Start the sequence that n, or its hash, selects. Without n, start an unpredictable one.
//
//taipan:init randomType(n=None, /)
//taipan:def randomType.seed(n=None, /)
func seed(t *Thread, g *generator, n Value) error {
	var key []uint32
	if n == object.None {
		for range stateWords {
			key = append(key, rand.Uint32()) // Go seeds this from the operating system.
		}
	} else {
		if !n.IsInt() {
			hash, err := t.Hash(n)
			if err != nil {
				return err
			}
			n = object.NewUint64(uint64(hash))
		}
		for _, word := range n.BigInt().Bits() {
			key = append(key, uint32(word), uint32(word>>32))
		}
		key = append(key, 0)[:max((n.BigInt().BitLen()+31)/32, 1)]
	}
	var state twister
	state.seed(key)
	g.set(t, &state)
	return nil
}

// Return the next float in [0, 1).
//
//taipan:def randomType.random()
func random(t *Thread, g *generator) float64 {
	t.Lock(&g.mutex)
	bits := g.state.next(27)<<26 | g.state.next(26)
	t.Unlock(&g.mutex)
	return float64(int64(bits)) * 0x1p-53
}

// Return an int of k random bits.
//
//taipan:def randomType.getrandbits(k, /)
func getrandbits(t *Thread, g *generator, count Value) (Value, error) {
	count, err := t.Index(count)
	if err != nil {
		return Value{}, err
	}
	k, fits := count.Int64()
	switch {
	case 0 < k && k <= 64:
		t.Lock(&g.mutex)
		bits := g.state.next64(int(k))
		t.Unlock(&g.mutex)
		return object.NewUint64(bits), nil
	case count.IntSign() < 0:
		return Value{}, t.Raise(object.ValueError, "Cannot convert negative int")
	case !fits && count.BigInt().BitLen() > 64:
		return Value{}, t.Raise(object.OverflowError, "Python int too large for C uint64_t")
	case !fits:
		return Value{}, t.NoMemory()
	}
	if err := t.CheckSize(int(k/64), 8); err != nil {
		return Value{}, err
	}
	words := make([]big.Word, (k+63)/64)
	t.Lock(&g.mutex)
	for i := range words {
		words[i] = big.Word(g.state.next64(min(int(k)-64*i, 64)))
	}
	t.Unlock(&g.mutex)
	return object.NewBigInt(new(big.Int).SetBits(words)), nil
}

// Return the state as a tuple that setstate accepts.
//
//taipan:def randomType.getstate()
func getstate(t *Thread, g *generator) *object.Tuple {
	t.Lock(&g.mutex)
	state := g.state
	t.Unlock(&g.mutex)
	tuple := object.AllocTuple(stateWords + 1)
	for i, word := range state.words {
		tuple.Items()[i] = object.NewInt(int(word))
	}
	tuple.Items()[stateWords] = object.NewInt(state.used)
	return tuple
}

// Go back to a state that getstate returned.
//
//taipan:def randomType.setstate(state, /)
func setstate(t *Thread, g *generator, saved Value) (err error) {
	tuple := saved.Tuple()
	if tuple == nil {
		return t.Raise(object.TypeError, "state vector must be a tuple")
	}
	if tuple.Len() != stateWords+1 {
		return t.Raise(object.ValueError, "state vector is the wrong size")
	}
	var state twister
	for i, item := range tuple.Items()[:stateWords] {
		switch word, fits := item.Wide(); {
		case !item.IsInt():
			return t.Raise(object.TypeError, "an integer is required")
		case item.IntSign() < 0:
			return t.Raise(object.OverflowError, "can't convert negative value to unsigned int")
		case !fits || word.Hi != 0:
			return t.Raise(object.OverflowError, "Python int too large to convert to C unsigned long")
		default:
			state.words[i] = uint32(word.Lo)
		}
	}
	if state.used, err = t.AsInt(tuple.Items()[stateWords]); err != nil {
		return err
	}
	if state.used < 0 || state.used > stateWords {
		return t.Raise(object.ValueError, "invalid state")
	}
	g.set(t, &state)
	return nil
}
