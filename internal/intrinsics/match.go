package intrinsics

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	nameGet       = object.Intern("get")
	nameMatchArgs = object.Intern("__match_args__")
)

func isSequence(_ *Thread, args []Value) (Value, error) {
	return object.NewBool(args[0].Type().Flags&object.MatchSequence != 0), nil
}

func isMapping(_ *Thread, args []Value) (Value, error) {
	return object.NewBool(args[0].Type().Flags&object.MatchMapping != 0), nil
}

func length(t *Thread, args []Value) (Value, error) {
	n, err := t.Len(args[0])
	if err != nil {
		return Value{}, err
	}
	return object.NewInt(n), nil
}

func matchKeys(t *Thread, args []Value) (Value, error) {
	subject, keys := args[0], args[1].Tuple().Items()
	if len(keys) == 0 {
		return args[1], nil
	}
	var seen *object.Set
	if !areDistinctStrings(keys) {
		seen = object.NewSet(t)
	}
	values := object.AllocTuple(len(keys))
	for i, key := range keys {
		if seen != nil {
			if err := seen.Add(t, key); err != nil {
				return Value{}, err
			} else if seen.Len() == i {
				return Value{}, t.Raise(object.ValueError, "mapping pattern checks duplicate key (%s)", t.ReprText(key))
			}
		}
		value, err := lookUpKey(t, subject, key)
		if value.IsZero() {
			return noneUnless(err)
		}
		values.Items()[i] = value
	}
	return values.Value(), nil
}

// areDistinctStrings recognises the usual keys, which need no set to find a repeat.
func areDistinctStrings(keys []Value) bool {
	const few = 8
	for i, key := range keys {
		if i == few || !key.IsExactly(object.StrType) || containsText(keys[:i], key) {
			return false
		}
	}
	return true
}

func containsText(strs []Value, s Value) bool {
	return slices.ContainsFunc(strs, func(other Value) bool { return other.Str().String() == s.Str().String() })
}

// lookUpKey uses get, so that a mapping with defaults does not gain the key.
func lookUpKey(t *Thread, mapping, key Value) (Value, error) {
	if mapping.IsExactly(object.DictType) {
		return mapping.Dict().Get(t, key)
	}
	absent := object.NewInstance(t, object.ObjectType)
	value, err := t.CallMethod(mapping, nameGet, key, absent)
	if value == absent {
		return Value{}, nil
	}
	return value, err
}

func matchClass(t *Thread, args []Value) (Value, error) {
	subject, class, positional, keywords := args[0], args[1].Class(), int(args[2].SmallInt()), args[3].Tuple().Items()
	if class == nil {
		return Value{}, t.Raise(object.TypeError, "called match pattern must be a class")
	}
	if matches, err := t.IsInstance(subject, args[1]); !matches {
		return noneUnless(err)
	}
	var names []Value
	attributes := object.AllocTuple(positional + len(keywords))
	rest := attributes.Items()
	if positional > 0 {
		var err error
		if names, err = positionalNames(t, class, positional); err != nil {
			return Value{}, err
		} else if names == nil {
			rest[0], rest = subject, rest[1:]
		}
	}
	for i := range rest {
		var name Value
		if i >= len(names) {
			name = keywords[i-len(names)]
		} else if name = names[i]; !name.IsExactly(object.StrType) {
			return Value{}, t.Raise(object.TypeError, "__match_args__ elements must be strings (got %s)", name.TypeName())
		}
		// The compiler has checked the keywords against each other.
		if containsText(names[:min(i, len(names))], name) {
			return Value{}, t.Raise(object.TypeError, "%s() got multiple sub-patterns for attribute %s", class.Name(), t.ReprText(name))
		}
		attribute, err := t.OptionalAttr(subject, name.Str())
		if attribute.IsZero() {
			return noneUnless(err)
		}
		rest[i] = attribute
	}
	return attributes.Value(), nil
}

// positionalNames returns the attributes for n positional patterns, or nil if the one pattern is for
// the subject itself.
func positionalNames(t *Thread, class *object.Type, n int) ([]Value, error) {
	declared, err := t.OptionalAttr(class.Value(), nameMatchArgs)
	allowed := 0
	switch {
	case err != nil:
		return nil, err
	case !declared.IsZero():
		if !declared.IsExactly(object.TupleType) {
			return nil, t.Raise(object.TypeError, "%s.__match_args__ must be a tuple (got %s)", class.Name(), declared.TypeName())
		}
		if allowed = declared.Tuple().Len(); n <= allowed {
			return declared.Tuple().Items()[:n], nil
		}
	case class.Flags&object.MatchSelf != 0:
		if allowed = 1; n == 1 {
			return nil, nil
		}
	}
	plural := "s"
	if allowed == 1 {
		plural = ""
	}
	return nil, t.Raise(object.TypeError, "%s() accepts %d positional sub-pattern%s (%d given)", class.Name(), allowed, plural, n)
}
