package object

// Unpack appends to items what assigning v to before targets gives them. Unless after is negative,
// a starred target and after more follow. It appends nothing if it fails.
func (t *Thread) Unpack(items []Value, v Value, before, after int) ([]Value, error) {
	if !v.IsIterable() {
		return nil, t.Raise(TypeError, "cannot unpack non-iterable %s object", v.TypeName())
	}
	iterator, err := t.Iter(v)
	if err != nil {
		return nil, err
	}
	tooFew := func(got int) error {
		if after < 0 {
			return t.Raise(ValueError, "not enough values to unpack (expected %d, got %d)", before, got)
		}
		return t.Raise(ValueError, "not enough values to unpack (expected at least %d, got %d)", before+after, got)
	}
	for i := range before {
		item, err := t.Next(iterator)
		if err != nil {
			return nil, err
		}
		if item.IsZero() {
			return nil, tooFew(i)
		}
		items = append(items, item)
	}

	if after < 0 {
		surplus, err := t.Next(iterator)
		switch {
		case err != nil:
			return nil, err
		case surplus.IsZero():
			return items, nil
		case v.IsExactly(ListType) || v.IsExactly(TupleType) || v.IsExactly(DictType):
			if n, _ := t.Len(v); n > before {
				return nil, t.Raise(ValueError, "too many values to unpack (expected %d, got %d)", before, n)
			}
		}
		return nil, t.Raise(ValueError, "too many values to unpack (expected %d)", before)
	}
	rest, err := t.ToList(iterator)
	if err != nil {
		return nil, err
	}
	if rest.Len() < after {
		return nil, tooFew(before + rest.Len())
	}
	items = append(append(items, rest.Value()), rest.Locked()[rest.Len()-after:]...)
	rest.SetLen(rest.Len() - after)
	return items, nil
}
