package object

import "unsafe"

// Args are a call's arguments: a window on the thread's frame stack that is valid only during the
// call. The keyword values follow the positional ones, and a spare slot may precede them.
type Args struct {
	first *Value
	count int32
	spare bool
	names *Tuple // of the keyword arguments, or nil
}

// WindowArgs describes count positional arguments from first, and then one value for each of names.
// If spare is set, the call may borrow the slot before first.
func WindowArgs(first *Value, count int, names *Tuple, spare bool) Args {
	return Args{first, int32(count), spare, names}
}

const minLegalPointer = 4096

// Len counts the positional arguments.
func (a Args) Len() int { return int(a.count) }

// Positional returns the positional arguments.
func (a Args) Positional() []Value { return unsafe.Slice(a.first, a.count) }

// At returns positional argument i, or zero if there are fewer.
func (a Args) At(i int) Value {
	if uint(i) < uint(a.count) {
		return *slotAt(unsafe.Pointer(a.first), i)
	}
	return Value{}
}

// HasKeywords reports whether there are keyword arguments.
func (a Args) HasKeywords() bool { return a.names != nil }

// Names returns the names of the keyword arguments, or nil.
func (a Args) Names() *Tuple { return a.names }

// Keywords returns the keyword arguments' names, which are distinct strs, and their values.
func (a Args) Keywords() (names, values []Value) {
	if a.names == nil {
		return nil, nil
	}
	return a.names.Items(), trailing(unsafe.Pointer(a.first), int(a.count), a.names.length)
}

// KeywordDict returns the keyword arguments as a new dict.
func (a Args) KeywordDict(t *Thread) *Dict {
	names, values := a.Keywords()
	d := NewDictSized(t, len(names))
	for i, name := range names {
		d.SetStr(t, name.Str(), values[i])
	}
	return d
}

// Shift drops the first positional argument, which must exist.
func (a Args) Shift() Args {
	if a.count == 1 && a.names == nil {
		return Args{}
	}
	return Args{slotAt(unsafe.Pointer(a.first), 1), a.count - 1, true, a.names}
}

// CallArgs calls callee.
func (t *Thread) CallArgs(callee Value, args Args) (Value, error) {
	call := callee.Type().Call
	if call == nil {
		return Value{}, t.Raise(TypeError, "'%s' object is not callable", callee.TypeName())
	}
	if t.nesting++; t.nesting > MaxNesting {
		t.nesting--
		return Value{}, t.tooDeep(" while calling a Python object")
	}
	result, err := call(t, callee, args)
	t.nesting--
	return result, err
}

// CallWithSelf calls callee with self in front of the arguments, unless self is zero.
func (t *Thread) CallWithSelf(callee, self Value, args Args) (Value, error) {
	if self.IsZero() {
		return t.CallArgs(callee, args)
	}
	if !args.spare {
		_, keywords := args.Keywords()
		return t.call(callee, self, unsafe.Slice(args.first, args.Len()+len(keywords)), args.names)
	}
	slot := slotAt(unsafe.Pointer(args.first), -1)
	// A spare slot may hold part of an old frame, and Go dies of a small integer among its stack's pointers.
	var saved Value
	if *(*uintptr)(unsafe.Pointer(slot)) >= minLegalPointer {
		saved = *slot
	}
	*slot = self
	result, err := t.CallArgs(callee, Args{slot, args.count + 1, false, args.names})
	*slot = saved
	return result, err
}

// call copies self, unless it is zero, and the arguments to the frame stack, and calls.
func (t *Thread) call(callee, self Value, values []Value, names *Tuple) (Value, error) {
	top := t.Top
	window := t.Push(len(values) + 3)
	count := len(values)
	for i, v := range values {
		*slotAt(window, 2+i) = v
	}
	first := slotAt(window, 2)
	if !self.IsZero() {
		first, count = slotAt(window, 1), count+1
		*first = self
	}
	if names != nil {
		count -= names.length
	}
	result, err := t.CallArgs(callee, Args{first, int32(count), true, names})
	t.Pop(top)
	return result, err
}

// Call calls callee with positional arguments. It allocates nothing.
func (t *Thread) Call(callee Value, args ...Value) (Value, error) {
	return t.call(callee, Value{}, args, nil)
}

// CallBound is Call on what GetMethod or GetSpecial returned.
func (t *Thread) CallBound(callee, self Value, args ...Value) (Value, error) {
	return t.call(callee, self, args, nil)
}

// CallKw is Call, where names, which may be nil, are those of the last arguments.
func (t *Thread) CallKw(callee Value, names *Tuple, args ...Value) (Value, error) {
	return t.call(callee, Value{}, args, names)
}

// CallStar returns callee(*args, **kwargs). kwargs may be nil.
func (t *Thread) CallStar(callee Value, args []Value, kwargs *Dict) (Value, error) {
	if kwargs == nil || kwargs.Len() == 0 {
		return t.call(callee, Value{}, args, nil)
	}
	names := make([]Value, 0, 8)
	values := append(make([]Value, 0, 16), args...)
	for name, value := range kwargs.All {
		if name.Str() == nil {
			return Value{}, t.Raise(TypeError, "keywords must be strings")
		}
		names, values = append(names, name), append(values, value)
	}
	if len(names) == 0 { // another thread emptied it
		return t.call(callee, Value{}, args, nil)
	}
	return t.call(callee, Value{}, values, NewTuple(names...))
}

// CallMethod returns v.name(*args).
func (t *Thread) CallMethod(v Value, name *Str, args ...Value) (Value, error) {
	callee, self, err := t.GetMethod(v, name)
	if err != nil {
		return Value{}, err
	}
	return t.call(callee, self, args, nil)
}

// CallSpecial calls a special method of v's class. It returns zero and no error if there is none.
func (t *Thread) CallSpecial(v Value, name *Str, args ...Value) (Value, error) {
	callee, self, err := t.GetSpecial(v, name)
	if callee.IsZero() {
		return Value{}, err
	}
	return t.call(callee, self, args, nil)
}

// IsCallable reports whether v can be called.
func (v Value) IsCallable() bool { return v.Type().Call != nil }
