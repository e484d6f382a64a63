package itertools

import (
	"math"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	productType      = newType("product", "Yield every tuple that has one item from each iterable.")
	permutationsType = newType("permutations", "Yield every ordering of r of the items.")
	combinationsType = newType("combinations", "Yield every choice of r of the items, in their original order.")
	replacementsType = newType("combinations_with_replacement", "Yield every choice of r of the items, where an item may be chosen again.")
)

// chooser yields the items at some indexes, which each of the four types advances in its own way.
type chooser struct {
	object.Header
	mutex   object.Mutex
	done    bool
	size    int       // of each result
	pool    []Value   // what every position chooses from, unless there are pools
	pools   [][]Value // one for each position
	indexes []int
	advance func(c *chooser) bool
}

func newChooser(t *Thread, cls *object.Type, size int, advance func(*chooser) bool) (*chooser, error) {
	if size < 0 {
		return nil, t.Raise(object.ValueError, "r must be non-negative")
	}
	c := object.New[chooser](t, cls)
	c.mutex.Claim(t)
	c.size, c.advance = size, advance
	return c, t.CheckSize(size, 40)
}

//taipan:iterator productType
//taipan:iterator permutationsType
//taipan:iterator combinationsType
//taipan:iterator replacementsType
func (c *chooser) next(t *Thread) (result Value) {
	t.Lock(&c.mutex)
	if !c.done {
		row := object.AllocTuple(c.size)
		items := row.Items()
		for position, i := range c.indexes[:c.size] {
			if c.pools != nil {
				items[position] = c.pools[position][i]
			} else {
				items[position] = c.pool[i]
			}
		}
		result, c.done = row.Value(), !c.advance(c)
	}
	t.Unlock(&c.mutex)
	return result
}

// Return the size in bytes.
//
//taipan:def productType.__sizeof__()
//taipan:def permutationsType.__sizeof__()
//taipan:def combinationsType.__sizeof__()
//taipan:def replacementsType.__sizeof__()
func (c *chooser) sizeOf() int { return 104 + 8*len(c.indexes) + 24*len(c.pools) }

//taipan:new productType(*iterables, repeat=1)
func newProduct(t *Thread, cls *object.Type, iterables []Value, repeat int) (*chooser, error) {
	if repeat < 0 {
		return nil, t.Raise(object.ValueError, "repeat argument cannot be negative")
	}
	if len(iterables) > 0 && repeat > math.MaxInt/8/len(iterables) {
		return nil, t.Raise(object.OverflowError, "repeat argument too large")
	}
	c, err := newChooser(t, cls, len(iterables)*repeat, advanceProduct)
	if err != nil {
		return nil, err
	}
	c.indexes, c.pools = make([]int, c.size), make([][]Value, c.size)
	for position := range c.pools {
		if position >= len(iterables) {
			c.pools[position] = c.pools[position-len(iterables)]
			continue
		}
		pool, err := t.ToTuple(iterables[position])
		if err != nil {
			return nil, err
		}
		c.pools[position], c.done = pool.Items(), c.done || pool.Len() == 0
	}
	return c, nil
}

func advanceProduct(c *chooser) bool {
	for position := c.size - 1; position >= 0; position-- {
		if c.indexes[position]++; c.indexes[position] < len(c.pools[position]) {
			return true
		}
		c.indexes[position] = 0
	}
	return false
}

func ascending(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

//taipan:new combinationsType(iterable, r)
//taipan:new replacementsType(iterable, r)
func newCombinations(t *Thread, cls *object.Type, iterable Value, size int) (*chooser, error) {
	pool, err := t.ToTuple(iterable)
	if err != nil {
		return nil, err
	}
	c, err := newChooser(t, cls, size, advanceCombination)
	if err != nil {
		return nil, err
	}
	if c.pool = pool.Items(); cls.Native == replacementsType {
		c.indexes, c.advance, c.done = make([]int, size), advanceReplacement, size > 0 && pool.Len() == 0
	} else {
		c.indexes, c.done = ascending(size), size > pool.Len()
	}
	return c, nil
}

func advanceCombination(c *chooser) bool { return c.advanceSorted(1) }
func advanceReplacement(c *chooser) bool { return c.advanceSorted(0) }

// advanceSorted steps indexes that are each at least gap above the one before.
func (c *chooser) advanceSorted(gap int) bool {
	position, highest := c.size-1, len(c.pool)-1
	for position >= 0 && c.indexes[position] == highest {
		position, highest = position-1, highest-gap
	}
	if position < 0 {
		return false
	}
	for i := c.indexes[position] + 1; position < c.size; position, i = position+1, i+gap {
		c.indexes[position] = i
	}
	return true
}

//taipan:new permutationsType(iterable, r=None)
func newPermutations(t *Thread, cls *object.Type, iterable, r Value) (*chooser, error) {
	pool, err := t.ToTuple(iterable)
	if err != nil {
		return nil, err
	}
	size := pool.Len()
	if r != object.None {
		if !r.IsInt() {
			return nil, t.Raise(object.TypeError, "Expected int as r")
		}
		if size, err = t.AsInt(r); err != nil {
			return nil, err
		}
	}
	c, err := newChooser(t, cls, size, advancePermutation)
	if err != nil {
		return nil, err
	}
	c.pool, c.done = pool.Items(), size > pool.Len()
	// After the indexes come, for each position, how many items it has had since it last started over.
	c.indexes = append(ascending(pool.Len()), make([]int, size)...)
	return c, nil
}

func advancePermutation(c *chooser) bool {
	n := len(c.pool)
	indexes, tried := c.indexes[:n], c.indexes[n:]
	for position := c.size - 1; position >= 0; position-- {
		if tried[position]++; position+tried[position] < n {
			other := position + tried[position]
			indexes[position], indexes[other] = indexes[other], indexes[position]
			return true
		}
		tried[position] = 0
		for i := position; i < n-1; i++ { // back to ascending order
			indexes[i], indexes[i+1] = indexes[i+1], indexes[i]
		}
	}
	return false
}
