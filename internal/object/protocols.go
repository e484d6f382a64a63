package object

var (
	nameClassGetItem = Intern("__class_getitem__")
	nameLengthHint   = Intern("__length_hint__")
	nameModule       = Intern("__module__")
	nameFormat       = Intern("__format__")
	nameIter         = Intern("__iter__")
	nameKeys         = Intern("keys")
)

// Repr returns repr(v).
func (t *Thread) Repr(v Value) (*Str, error) {
	return t.text(v.Type().Repr, v, "__repr__", " while getting the repr of an object")
}

// Str returns str(v).
func (t *Thread) Str(v Value) (*Str, error) {
	if v.IsExactly(&strType) {
		return Cast[Str](v), nil
	}
	return t.text(v.Type().Str, v, "__str__", " while getting the str of an object")
}

func (t *Thread) text(slot UnaryFunc, v Value, method, where string) (*Str, error) {
	if err := t.Enter(where); err != nil {
		return nil, err
	}
	result, err := slot(t, v)
	t.Leave()
	if err != nil {
		return nil, err
	}
	if s := result.Str(); s != nil {
		return s, nil
	}
	return nil, t.Raise(TypeError, "%s returned non-string (type %s)", method, result.TypeName())
}

// ReprText returns repr(v) for use in an error message, where a failure has nowhere to go.
func (t *Thread) ReprText(v Value) string {
	if s, err := t.Repr(v); err == nil {
		return s.s
	}
	return "<" + v.TypeName() + " object>"
}

// StrText is ReprText for str(v).
func (t *Thread) StrText(v Value) string {
	if s, err := t.Str(v); err == nil {
		return s.s
	}
	return "<" + v.TypeName() + " object>"
}

// FullTypeName returns a class's qualified name, after its module unless that is builtins or __main__.
func (t *Thread) FullTypeName(typ *Type) string {
	if typ.Heap == nil {
		return typ.Name()
	}
	name := typ.Heap.QualName.Load().Str().s
	if module := typ.Dict().GetStr(nameModule).Str(); module != nil && module.s != "builtins" && module.s != "__main__" {
		return module.s + "." + name
	}
	return name
}

// Format returns format(v, spec).
func (t *Thread) Format(v Value, spec *Str) (*Str, error) {
	if spec.s == "" && (!v.IsPointer() || v.IsExactly(&strType)) {
		return t.Str(v)
	}
	result, err := t.CallSpecial(v, nameFormat, spec.Value())
	switch {
	case err != nil:
		return nil, err
	case result.IsZero():
		return nil, t.Raise(TypeError, "Type %s doesn't define __format__", v.TypeName())
	case result.Str() == nil:
		return nil, t.Raise(TypeError, "__format__ must return a str, not %s", result.TypeName())
	}
	return result.Str(), nil
}

// Len returns len(v).
func (t *Thread) Len(v Value) (int, error) {
	if length := v.Type().Len; length != nil {
		return length(t, v)
	}
	return 0, t.Raise(TypeError, "object of type '%s' has no len()", v.TypeName())
}

// LengthHint returns operator.length_hint(v, fallback).
func (t *Thread) LengthHint(v Value, fallback int) (int, error) {
	if length := v.Type().Len; length != nil {
		if n, err := length(t, v); !IsError(err, TypeError) {
			return n, err
		}
	}
	hint, err := t.CallSpecial(v, nameLengthHint)
	switch {
	case err != nil && !IsError(err, TypeError):
		return 0, err
	case hint.IsZero() || hint == NotImplemented:
		return fallback, nil
	case !hint.IsInt():
		return 0, t.Raise(TypeError, "__length_hint__ must be an integer, not %s", hint.TypeName())
	}
	n, err := t.AsInt(hint)
	if err == nil && n < 0 {
		err = t.Raise(ValueError, "__length_hint__() should return >= 0")
	}
	return n, err
}

// GetItem returns v[key].
func (t *Thread) GetItem(v, key Value) (Value, error) {
	if get := v.Type().GetItem; get != nil {
		return get(t, v, key)
	}
	cls := v.Class()
	if cls == nil {
		return Value{}, t.Raise(TypeError, "'%s' object is not subscriptable", v.TypeName())
	}
	if cls == &typeType {
		return Hooks.NewGenericAlias(t, v, key)
	}
	get, err := t.OptionalAttr(v, nameClassGetItem)
	if err != nil {
		return Value{}, err
	}
	if get.IsNone() {
		return Value{}, t.Raise(TypeError, "type '%s' is not subscriptable", cls.Name())
	}
	return t.Call(get, key)
}

// OptionalItem returns v[key], or zero and no error where that raises KeyError.
func (t *Thread) OptionalItem(v, key Value) (Value, error) {
	if v.IsExactly(&dictType) {
		return Cast[Dict](v).Get(t, key)
	}
	result, err := t.GetItem(v, key)
	if IsError(err, KeyError) {
		return Value{}, nil
	}
	return result, err
}

// SetItem sets v[key], or deletes it if value is zero.
func (t *Thread) SetItem(v, key, value Value) error {
	typ := v.Type()
	switch set := typ.SetItem; {
	case set != nil:
		return set(t, v, key, value)
	case !value.IsZero():
		return t.Raise(TypeError, "'%s' object does not support item assignment", typ.Name())
	case key.HasIndex() && (typ.Len != nil || typ.Heap != nil):
		return t.Raise(TypeError, "'%s' object doesn't support item deletion", typ.Name())
	}
	return t.Raise(TypeError, "'%s' object does not support item deletion", typ.Name())
}

// Contains returns item in v.
func (t *Thread) Contains(v, item Value) (bool, error) {
	if contains := v.Type().Contains; contains != nil {
		return contains(t, v, item)
	}
	if !v.IsIterable() {
		return false, t.Raise(TypeError, "argument of type '%s' is not a container or iterable", v.TypeName())
	}
	iterator, err := t.Iter(v)
	for found := false; err == nil; {
		var next Value
		if next, err = t.Next(iterator); next.IsZero() {
			break
		}
		if found, err = t.Equal(next, item); found {
			return true, nil
		}
	}
	return false, err
}

// IsSequence reports whether v is taken to have items at 0, 1, 2 and so on.
func (v Value) IsSequence() bool {
	typ := v.Type()
	return typ.GetItem != nil && typ.Root.Kind != KindDict && (typ.Heap != nil || typ.Flags&(MatchMapping|NotSequence) == 0)
}

// IsIterable reports whether v's class offers a way to iterate.
func (v Value) IsIterable() bool { return v.Type().Iter != nil || v.IsSequence() }

// Iter returns iter(v).
func (t *Thread) Iter(v Value) (Value, error) {
	iter := v.Type().Iter
	if iter == nil {
		if v.IsSequence() {
			return Hooks.NewSequenceIterator(t, v), nil
		}
		return Value{}, t.Raise(TypeError, "'%s' object is not iterable", v.TypeName())
	}
	iterator, err := iter(t, v)
	if err == nil && iterator.Type().Next == nil {
		return Value{}, t.Raise(TypeError, "iter() returned non-iterator of type '%s'", iterator.TypeName())
	}
	return iterator, err
}

// Next returns an iterator's next item, or zero and no error at the end.
func (t *Thread) Next(iterator Value) (Value, error) {
	next := iterator.Type().Next
	if next == nil {
		return Value{}, t.Raise(TypeError, "'%s' object is not an iterator", iterator.TypeName())
	}
	item, err := next(t, iterator)
	if err != nil && IsError(err, StopIteration) {
		return Value{}, nil
	}
	return item, err
}

// SelfIter is the Iter slot of an iterator.
func SelfIter(_ *Thread, self Value) (Value, error) { return self, nil }

// Each calls visit with each item of an iterable, until either fails.
func (t *Thread) Each(iterable Value, visit func(item Value) error) error {
	switch iterable.Shape() {
	case &tupleType.Root:
		for _, item := range Cast[Tuple](iterable).Items() {
			if err := visit(item); err != nil {
				return err
			}
		}
		return nil
	case &listType.Root:
		l := Cast[List](iterable)
		for i, item := 0, l.At(0); !item.IsZero(); i, item = i+1, l.At(i+1) {
			if err := visit(item); err != nil {
				return err
			}
		}
		return nil
	}
	iterator, err := t.Iter(iterable)
	for err == nil {
		var item Value
		if item, err = t.Next(iterator); item.IsZero() {
			break
		}
		if err = visit(item); err == nil {
			err = t.Poll()
		}
	}
	return err
}

// MergeMapping is Merge for any object with keys() and __getitem__.
func (d *Dict) MergeMapping(t *Thread, mapping Value, replace bool) (repeated Value, err error) {
	if other := mapping.Dict(); other != nil && (other.shape == &dictType.Root || other.Type().Lookup(nameIter) == dictType.Lookup(nameIter)) {
		return d.Merge(t, other, replace)
	}
	keys, err := t.CallMethod(mapping, nameKeys)
	if err != nil {
		return Value{}, err
	}
	if !keys.IsIterable() {
		return Value{}, t.Raise(TypeError, "%s.keys() returned a non-iterable (type %s)", mapping.TypeName(), keys.TypeName())
	}
	list, err := t.ToTuple(keys)
	if err != nil {
		return Value{}, err
	}
	for _, key := range list.Items() {
		value, err := t.GetItem(mapping, key)
		if err != nil {
			return Value{}, err
		}
		hash, err := t.HashKey(key, "dict key")
		if err != nil {
			return Value{}, err
		}
		old, err := d.Put(t, key, hash, value, replace)
		if err != nil {
			return Value{}, err
		}
		if !old.IsZero() && repeated.IsZero() {
			repeated = key
		}
	}
	return repeated, nil
}
