package functools

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	cacheType = object.NewType(object.TypeSpec{
		Name: "functools._lru_cache_wrapper", Flags: object.HasDict | object.Weakrefable | object.BindsLikeFunction,
		Doc: "A function that remembers its most recent results.",
	})

	// keywordMark parts the positional arguments from the keywords in a key. No argument can be it.
	keywordMark = object.New[object.Header](nil, placeholderType).Value()
)

const unlimited = -1

// cache keeps its results in a dict, from the least recently used to the most.
type cache struct {
	object.Header
	function, infoClass Value
	results             *object.Dict
	maxSize             int
	typed               bool
	hits, misses        atomic.Int64
}

//taipan:new cacheType(user_function, maxsize, typed, cache_info_type)
func newCache(t *Thread, cls *object.Type, function, limit Value, typed bool, infoClass Value) (*cache, error) {
	if !function.IsCallable() {
		return nil, t.Raise(object.TypeError, "the first argument must be callable")
	}
	c := object.New[cache](t, cls)
	c.function, c.infoClass, c.results, c.maxSize, c.typed = function, infoClass, object.NewDict(t), unlimited, typed
	if limit == object.None {
		return c, nil
	}
	if !limit.HasIndex() {
		return nil, t.Raise(object.TypeError, "maxsize should be integer or None")
	}
	size, err := t.AsIndex(limit, object.OverflowError)
	c.maxSize = max(size, 0)
	return c, err
}

func (c *cache) keyOf(args object.Args) Value {
	positional := args.Positional()
	if !c.typed && !args.HasKeywords() {
		if len(positional) == 1 && (positional[0].IsExactly(object.IntType) || positional[0].IsExactly(object.StrType)) {
			return positional[0]
		}
		return object.NewTuple(positional...).Value()
	}
	parts := append(make([]Value, 0, 16), positional...)
	names, values := args.Keywords()
	if len(names) > 0 {
		parts = append(append(append(parts, keywordMark), names...), values...)
	}
	if c.typed {
		for _, group := range [...][]Value{positional, values} {
			for _, arg := range group {
				parts = append(parts, arg.Type().Value())
			}
		}
	}
	return object.NewTuple(parts...).Value()
}

//taipan:slot cacheType.Call
func (c *cache) call(t *Thread, args object.Args) (result Value, err error) {
	if c.maxSize == 0 {
		c.misses.Add(1)
		return t.CallArgs(c.function, args)
	}
	key := c.keyOf(args)
	hash, err := t.Hash(key)
	switch {
	case err != nil:
	case c.maxSize == unlimited:
		result, err = c.results.GetHashed(t, key, hash)
	default:
		result, err = c.results.MoveToEnd(t, key, hash, true)
	}
	if err != nil {
		return Value{}, err
	}
	if !result.IsZero() {
		c.hits.Add(1)
		return result, nil
	}
	c.misses.Add(1)
	if result, err = t.CallArgs(c.function, args); err != nil {
		return Value{}, err
	}
	if _, err = c.results.Put(t, key, hash, result, c.maxSize == unlimited); err != nil {
		return Value{}, err
	}
	if c.maxSize != unlimited {
		c.results.KeepLast(t, c.maxSize)
	}
	return result, nil
}

// Return the counts of hits and misses, and the limit and size of the cache.
//
//taipan:def cacheType.cache_info()
func (c *cache) info(t *Thread) (Value, error) {
	limit := object.NewInt(c.maxSize)
	if c.maxSize == unlimited {
		limit = object.None
	}
	return t.Call(c.infoClass, object.NewInt64(c.hits.Load()), object.NewInt64(c.misses.Load()), limit, object.NewInt(c.results.Len()))
}

// Forget the results and the counts.
//
//taipan:def cacheType.cache_clear()
func (c *cache) clear(t *Thread) {
	c.results.Clear(t)
	c.hits.Store(0)
	c.misses.Store(0)
}

// Return the name, for pickling.
//
//taipan:def cacheType.__reduce__()
func (c *cache) reduce(t *Thread) (Value, error) {
	return t.GetAttr(c.Value(), object.Intern("__qualname__"))
}

// Return the same object.
//
//taipan:def cacheType.__copy__(*args)
//taipan:def cacheType.__deepcopy__(*args)
func (c *cache) clone(_ []Value) *cache { return c }
