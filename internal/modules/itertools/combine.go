package itertools

import "github.com/taipan-py/taipan/internal/object"

// The iterators that join, group or transform items.

var (
	accumulateType = newType("accumulate", "Yield running totals, or the running results of a function.")
	batchedType    = newType("batched", "Yield tuples of n items. The last may be shorter, unless strict is true.")
	chainType      = newType("chain", "Yield the items of each iterable in turn.")
	groupByType    = newType("groupby", "Yield a key and an iterator for each run of items with equal keys.")
	grouperType    = declare(object.TypeSpec{Name: "_grouper"})
	pairwiseType   = newType("pairwise", "Yield each item paired with the next.")
	starMapType    = newType("starmap", "Yield function(*item) for each item.")
	zipLongestType = newType("zip_longest", "Like zip, but go on until every iterable runs out, filling the gaps.")
)

type accumulate struct {
	object.Header
	iterator, function Value
	initial, total     Value // zero when there is none
}

//taipan:new accumulateType(iterable, func=None, *, initial=None)
func newAccumulate(t *Thread, cls *object.Type, iterable, function, initial Value) (a *accumulate, err error) {
	a = object.New[accumulate](t, cls)
	if a.function = function; initial != object.None {
		a.initial = initial
	}
	a.iterator, err = t.Iter(iterable)
	return a, err
}

//taipan:iterator accumulateType
func (a *accumulate) next(t *Thread) (item Value, err error) {
	if item = a.initial.Load(); !item.IsZero() {
		a.initial.Store(Value{})
	} else if item, err = t.Pull(a.iterator); item.IsZero() {
		return Value{}, err
	}
	switch total := a.total.Load(); {
	case total.IsZero():
	case a.function == object.None:
		item, err = add(t, total, item)
	default:
		item, err = t.Call(a.function, total, item)
	}
	if err == nil {
		a.total.Store(item)
	}
	return item, err
}

type batched struct {
	object.Header
	iterator Value // zero once exhausted
	size     int
	strict   bool
}

//taipan:new batchedType(iterable, n, *, strict=False)
func newBatched(t *Thread, cls *object.Type, iterable Value, size int, strict bool) (b *batched, err error) {
	if size < 1 {
		return nil, t.Raise(object.ValueError, "n must be at least one")
	}
	b = object.New[batched](t, cls)
	b.size, b.strict = size, strict
	b.iterator, err = t.Iter(iterable)
	return b, err
}

//taipan:iterator batchedType
func (b *batched) next(t *Thread) (_ Value, err error) {
	iterator := b.iterator.Load()
	if iterator.IsZero() {
		return Value{}, nil
	}
	batch := make([]Value, 0, 32)
	for len(batch) < b.size && err == nil {
		var item Value
		if item, err = t.PullOrEnd(iterator); item.IsZero() {
			break
		}
		if batch = append(batch, item); len(batch)%1024 == 0 {
			if err = t.CheckSize(len(batch), 16); err == nil {
				err = t.Poll()
			}
		}
	}
	if err == nil && b.strict && len(batch) > 0 && len(batch) < b.size {
		err = t.Raise(object.ValueError, "batched(): incomplete batch")
	}
	if err != nil || len(batch) == 0 {
		b.iterator.Store(Value{})
		return Value{}, err
	}
	return object.NewTuple(batch...).Value(), nil
}

type chain struct {
	object.Header
	iterables, active Value // iterators, or zero
}

//taipan:new chainType(*iterables)
func newChain(t *Thread, cls *object.Type, iterables []Value) (*chain, error) {
	return chainFromIterable(t, cls, object.NewTuple(iterables...).Value())
}

// Chain the iterables that an iterable yields, taking each only when it is needed.
//
//taipan:classmethod chainType.from_iterable(iterable, /)
func chainFromIterable(t *Thread, cls *object.Type, iterable Value) (c *chain, err error) {
	c = object.New[chain](t, cls)
	c.iterables, err = t.Iter(iterable)
	return c, err
}

// Return a generic alias.
//
//taipan:classmethod chainType.__class_getitem__(object, /)
func chainClassGetItem(t *Thread, cls *object.Type, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), args)
}

//taipan:iterator chainType
func (c *chain) next(t *Thread) (Value, error) {
	for {
		if active := c.active.Load(); !active.IsZero() {
			if item, err := t.PullOrEnd(active); !item.IsZero() || err != nil {
				return item, err
			}
			c.active.Store(Value{})
		}
		iterables := c.iterables.Load()
		if iterables.IsZero() {
			return Value{}, nil
		}
		active, err := t.Pull(iterables)
		if !active.IsZero() {
			active, err = t.Iter(active)
		}
		if active.IsZero() {
			c.iterables.Store(Value{})
			return Value{}, err
		}
		c.active.Store(active)
		if err := t.Poll(); err != nil {
			return Value{}, err
		}
	}
}

type groupBy struct {
	object.Header
	iterator, keyFunction Value
	// groupKey is that of the last group, and key and item have been read but not yielded. Any may be zero.
	groupKey, key, item Value
	current             Value // the grouper that may still yield
}

type grouper struct {
	object.Header
	parent *groupBy
	key    Value
}

//taipan:new groupByType(iterable, key=None)
func newGroupBy(t *Thread, cls *object.Type, iterable, keyFunction Value) (g *groupBy, err error) {
	g = object.New[groupBy](t, cls)
	g.keyFunction = keyFunction
	g.iterator, err = t.Iter(iterable)
	return g, err
}

// advance reads an item, and returns its key, or zero.
func (g *groupBy) advance(t *Thread) (key Value, err error) {
	item, err := t.Pull(g.iterator)
	if key = item; !item.IsZero() && g.keyFunction != object.None {
		key, err = t.Call(g.keyFunction, item)
	}
	if !key.IsZero() {
		g.key.Store(key)
		g.item.Store(item)
	}
	return key, err
}

//taipan:iterator groupByType
func (g *groupBy) next(t *Thread) (_ Value, err error) {
	g.current.Store(Value{})
	key := g.key.Load()
	for {
		skip := key.IsZero()
		if last := g.groupKey.Load(); !skip && !last.IsZero() {
			skip, err = t.Equal(last, key)
		}
		if err == nil {
			err = t.Poll()
		}
		if err != nil {
			return Value{}, err
		}
		if !skip {
			break
		}
		if key, err = g.advance(t); key.IsZero() {
			return Value{}, err
		}
	}
	g.groupKey.Store(key)
	group := object.New[grouper](t, grouperType)
	group.parent, group.key = g, key
	g.current.Store(group.Value())
	return object.NewPair(key, group.Value()), nil
}

//taipan:iterator grouperType
func (group *grouper) next(t *Thread) (_ Value, err error) {
	g := group.parent
	if g.current.Load() != group.Value() {
		return Value{}, nil
	}
	key := g.key.Load()
	if key.IsZero() {
		if key, err = g.advance(t); key.IsZero() {
			return Value{}, err
		}
	}
	if same, err := t.Equal(group.key, key); !same {
		return Value{}, err
	}
	item := g.item.Load()
	g.key.Store(Value{})
	g.item.Store(Value{})
	return item, nil
}

type pairwise struct {
	object.Header
	iterator, previous Value // either may be zero
}

//taipan:new pairwiseType(iterable, /)
func newPairwise(t *Thread, cls *object.Type, iterable Value) (p *pairwise, err error) {
	p = object.New[pairwise](t, cls)
	p.iterator, err = t.Iter(iterable)
	return p, err
}

// pull reads an item, and remembers it.
func (p *pairwise) pull(t *Thread) (item Value, err error) {
	if iterator := p.iterator.Load(); !iterator.IsZero() {
		item, err = t.Pull(iterator)
	}
	if p.previous.Store(item); item.IsZero() {
		p.iterator.Store(Value{})
	}
	return item, err
}

//taipan:iterator pairwiseType
func (p *pairwise) next(t *Thread) (_ Value, err error) {
	first := p.previous.Load()
	if first.IsZero() {
		if first, err = p.pull(t); first.IsZero() {
			return Value{}, err
		}
	}
	second, err := p.pull(t)
	if second.IsZero() {
		return Value{}, err
	}
	return object.NewPair(first, second), nil
}

//taipan:iterator starMapType
func (a *applier) nextSpread(t *Thread) (Value, error) {
	item, err := t.Pull(a.iterator)
	if item.IsZero() {
		return Value{}, err
	}
	args, err := t.ToTuple(item)
	if err != nil {
		return Value{}, err
	}
	return t.Call(a.function, args.Items()...)
}

type zipLongest struct {
	object.Header
	iterators []Value // each is zero once exhausted
	fill      Value
	active    int
}

//taipan:new zipLongestType(*iterables, fillvalue=None)
func newZipLongest(t *Thread, cls *object.Type, iterables []Value, fill Value) (*zipLongest, error) {
	iterators, err := t.IterEach(iterables)
	if err != nil {
		return nil, err
	}
	z := object.New[zipLongest](t, cls)
	z.iterators, z.fill, z.active = iterators.Items(), fill, len(iterables)
	return z, nil
}

//taipan:iterator zipLongestType
func (z *zipLongest) next(t *Thread) (Value, error) {
	if z.active <= 0 {
		return Value{}, nil
	}
	row := object.AllocTuple(len(z.iterators))
	for i := range z.iterators {
		row.Items()[i] = z.fill
		iterator := z.iterators[i].Load()
		if iterator.IsZero() {
			continue
		}
		item, err := t.PullOrEnd(iterator)
		if !item.IsZero() {
			row.Items()[i] = item
			continue
		}
		z.iterators[i].Store(Value{})
		if z.active--; z.active <= 0 || err != nil {
			z.active = 0
			return Value{}, err
		}
	}
	return row.Value(), nil
}
