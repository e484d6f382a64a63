package builtins

import "github.com/taipan-py/taipan/internal/object"

var slotNameBuffer, slotNameReleaseBuffer = object.Intern("__buffer__"), object.Intern("__release_buffer__")

var slotReleaseBuffer = slotMethod{slotNameReleaseBuffer, "($self, buffer, /)", 1, 1, slotWrapReleaseBuffer}

func slotWrapBuffer(t *Thread, s *object.Slots, self, flagsValue, _ Value) (Value, error) {
	flags, err := t.AsInt32(flagsValue)
	if err != nil {
		return Value{}, err
	}
	buffer, err := s.Buffer(t, self, int(flags))
	if err != nil {
		return Value{}, err
	}
	return NewMemoryViewOfBuffer(t, buffer), nil
}

func slotWrapReleaseBuffer(t *Thread, _ *object.Slots, self, view, _ Value) (Value, error) {
	if !view.IsExactly(MemoryViewType) {
		return Value{}, t.Raise(object.TypeError, "expected a memoryview object")
	}
	owner, err := t.GetAttr(view, object.Intern("obj"))
	switch {
	case err != nil:
		return Value{}, t.Raise(object.ValueError, "memoryview's buffer has already been released")
	case owner != self:
		return Value{}, t.Raise(object.ValueError, "memoryview's buffer does not point to this object")
	}
	return slotNone(ReleaseMemoryView(t, view))
}

func slotDispatchBuffer(t *Thread, self Value, flags int) (*object.Buffer, error) {
	view, err := slotInvoke(t, self, slotNameBuffer, object.NewInt(flags))
	if err != nil {
		return nil, err
	}
	if !view.IsExactly(MemoryViewType) {
		return nil, t.Raise(object.TypeError, "__buffer__ returned non-memoryview object")
	}
	inner, err := t.GetBuffer(view, flags)
	if err != nil {
		return nil, err
	}
	outer := *inner
	outer.Owner = self
	outer.OnRelease = func(t *Thread) {
		inner.Release(t)
		var err error
		if release := self.Type().Lookup(slotNameReleaseBuffer); !release.IsZero() && !release.IsExactly(slotWrapperType) {
			_, err = slotInvoke(t, self, slotNameReleaseBuffer, view)
		}
		if owner, _ := t.GetAttr(view, object.Intern("obj")); owner == self && err == nil {
			err = ReleaseMemoryView(t, view) // the view came from a native base, which it would keep from resizing
		}
		if err != nil {
			object.Hooks.Unraisable(t, err, "Exception ignored in __release_buffer__ of "+self.TypeName(), Value{})
		}
	}
	return &outer, nil
}
