package object

// A native function that consumes a generator would enter and leave machine code for each item.
// Instead it says which items need nothing from it yet, and the generator's code deals with those
// without suspending.

// Drain says what a generator may do with items rather than yield them.
type Drain uint8

// The drains.
const (
	NoDrain      Drain = iota
	DrainAll           // append any item to the list
	DrainNumbers       // append a number that is held in the word
	DrainFalse         // drop False
	DrainTrue          // drop True
	NumDrains
)

// Draining lets the cursor run a generator ahead of its items. With DrainNumbers, taking a number
// must have no effect that the generator could see.
func (c *Cursor) Draining(drain Drain) {
	if !c.iterator.IsZero() && c.iterator.IsExactly(GeneratorType) {
		c.drain = drain
	}
}

// nextDrained runs the generator on. What it yields, raises or ends with is held back until the
// items before that have been taken.
func (c *Cursor) nextDrained(t *Thread) (Value, error) {
	if !c.holding {
		if c.buffer == nil && c.drain == DrainNumbers {
			if c.buffer, t.spareList = t.spareList, nil; c.buffer == nil {
				c.buffer = AllocList(t, DrainedNumbers+1)
			}
		}
		c.held, c.failure = Hooks.Drain(t, Cast[Generator](c.iterator), c.drain, c.buffer)
		if c.buffer != nil && c.buffer.Len() > 0 {
			c.items, c.index, c.holding = c.buffer.Locked(), 1, true
			return c.items[0], nil
		}
	}
	if c.items, c.holding = nil, false; c.buffer != nil {
		c.buffer.store.Load().length = 0 // numbers keep nothing alive, so they can stay
		if c.held.IsZero() {
			t.spareList, c.buffer = c.buffer, nil
		}
	}
	return c.held, c.failure
}

// DrainedNumbers is how many numbers a generator appends before it yields one.
const DrainedNumbers = 127

// drainInto appends all of a generator's items to a list that nothing else can reach.
func (t *Thread) drainInto(l *List, g *Generator) error {
	for {
		item, err := Hooks.Drain(t, g, DrainAll, l)
		if item.IsZero() {
			return err
		}
		l.Append(t, item)
		if err := t.CheckSize(l.Len()+256, 12); err != nil {
			return err
		}
		if err := t.Poll(); err != nil {
			return err
		}
	}
}
