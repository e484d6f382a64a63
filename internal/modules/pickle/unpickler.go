package pickle

import (
	"bytes"
	"math"
	"strings"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

var unpicklerType = object.NewType(object.TypeSpec{Name: "_pickle.Unpickler", Flags: object.Subclassable, Doc: "Read pickles from a binary file."})

// unpickler holds what lasts from one load to the next.
type unpickler struct {
	object.Header
	settings       object.Shared[settings] // nil until __init__
	memo           object.Shared[indexTable]
	persistentLoad Value // zero when unset
	protocol       int   // of the pickle that is being read
	busy           atomic.Bool
}

type settings struct {
	source
	fixImports       bool
	encoding, errors string // for Python 2's strings
	buffers          Value  // an iterator, or zero
}

// source is a file's methods. All are zero for bytes in memory, and peek may be for a file.
type source struct{ read, readLine, peek Value }

//taipan:slot unpicklerType.New
func newUnpickler(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[unpickler](t, cls).Value(), nil
}

func (u *unpickler) configure(t *Thread, file source, fixImports bool, encoding, errors string, buffers Value) (err error) {
	s := &settings{source: file, fixImports: fixImports, encoding: encoding, errors: errors}
	if buffers != object.None && buffers != object.EmptyTuple.Value() {
		if s.buffers, err = t.Iter(buffers); err != nil {
			return err
		}
	}
	u.protocol = 0
	u.memo.Store(newIndexTable(t))
	u.settings.Store(s)
	return nil
}

//taipan:init unpicklerType(file, *, fix_imports=True, encoding='ASCII', errors='strict', buffers=())
func (u *unpickler) init(t *Thread, file Value, fixImports bool, encoding, errors string, buffers Value) (err error) {
	if u.busy.Load() {
		return t.Raise(object.RuntimeError, "Unpickler object is already used")
	}
	var methods [3]Value
	for i, name := range [...]string{"read", "readline", "peek"} {
		if methods[i], err = t.OptionalAttr(file, object.Intern(name)); err != nil {
			return err
		}
	}
	if methods[0].IsZero() || methods[1].IsZero() {
		return t.Raise(object.TypeError, "file must have 'read' and 'readline' attributes")
	}
	return u.configure(t, source{methods[0], methods[1], methods[2]}, fixImports, encoding, errors, buffers)
}

func (u *unpickler) table(t *Thread) *indexTable {
	if u.memo.Load() == nil {
		u.memo.Store(newIndexTable(t))
	}
	return u.memo.Load()
}

// Read a pickle from the file, and return the object that it describes.
//
//taipan:def unpicklerType.load()
func (u *unpickler) load(t *Thread) (Value, error) {
	s := u.settings.Load()
	if s == nil {
		return Value{}, t.Raise(unpicklingError, "Unpickler.__init__() was not called by %s.__init__()", u.Type().Name())
	}
	if !u.busy.CompareAndSwap(false, true) {
		return Value{}, t.Raise(object.RuntimeError, "Unpickler object is already used")
	}
	defer u.busy.Store(false)
	return u.run(t, input{source: s.source})
}

// Raise UnpicklingError: by default no persistent ID is known.
//
//taipan:def unpicklerType.persistent_load(pid, /)
func (u *unpickler) noPersistentLoad(t *Thread, _ Value) error {
	return t.Raise(unpicklingError, "A load persistent id instruction was encountered, but no persistent_load function was specified.")
}

//taipan:slot unpicklerType.GetAttr
func (u *unpickler) getAttr(t *Thread, name *object.Str) (Value, error) {
	return getHookOrAttr(t, u.Value(), name, namePersistentLoad, &u.persistentLoad)
}

//taipan:slot unpicklerType.SetAttr
func (u *unpickler) setAttr(t *Thread, name *object.Str, v Value) error {
	return setHookOrAttr(t, u.Value(), name, v, namePersistentLoad, &u.persistentLoad)
}

// Import a module and return one of its globals. Override it to limit what a pickle can reach.
//
//taipan:def unpicklerType.find_class(module_name, global_name, /)
func (u *unpickler) findClass(t *Thread, moduleName, name Value) (_ Value, err error) {
	if err := object.Hooks.Audit(t, "pickle.find_class", moduleName, name); err != nil {
		return Value{}, err
	}
	if s := u.settings.Load(); s != nil && s.fixImports && u.protocol < 3 {
		if moduleName, name, err = renameGlobal(t, "", moduleName, name); err != nil {
			return Value{}, err
		}
	}
	module, err := importModule(t, moduleName)
	path := name.Str()
	switch {
	case err != nil:
		return Value{}, err
	case path == nil:
		return Value{}, t.Raise(object.TypeError, "attribute name must be string, not '%s'", name.TypeName())
	case u.protocol < 4 || !strings.Contains(path.String(), "."):
		return t.GetAttr(module, path)
	}
	found, err := followPath(t, module, path)
	if object.IsError(err, object.AttributeError) {
		err = replaceError(t, err, object.AttributeError, "Can't resolve path %s on module %s", t.ReprText(name), t.ReprText(moduleName))
	}
	return found, err
}

// input reads a pickle, and never takes more than the pickle from a file.
type input struct {
	source
	data   []byte // what is at hand
	peeked int    // how much was at hand, if it came from peek and so is still in the file
}

const peekSize = 128 << 10

func truncated(t *Thread) error { return t.Raise(unpicklingError, "pickle data was truncated") }

// settle takes from the file what has been peeked at and used.
func (in *input) settle(t *Thread) (err error) {
	if used := in.peeked - len(in.data); in.peeked > 0 {
		if in.data, in.peeked = nil, 0; used > 0 {
			_, err = t.Call(in.read, object.NewInt(used))
		}
	}
	return err
}

func (in *input) fetch(t *Thread, method Value, args ...Value) error {
	result, err := t.Call(method, args...)
	if err == nil {
		in.data, err = t.ReadBytes(result)
	}
	return err
}

// fill tries to have n bytes at hand, and reports whether it does.
func (in *input) fill(t *Thread, n int) (bool, error) {
	if len(in.data) >= n || in.read.IsZero() {
		return len(in.data) >= n, nil
	}
	if err := in.settle(t); err != nil {
		return false, err
	}
	if !in.peek.IsZero() && n < peekSize {
		if err := in.fetch(t, in.peek, object.NewInt(peekSize)); object.IsError(err, object.NotImplementedError) {
			in.peek = Value{}
		} else if err != nil {
			return false, err
		} else if len(in.data) >= n {
			in.peeked = len(in.data)
			return true, nil
		}
	}
	err := in.fetch(t, in.read, object.NewInt(n))
	return len(in.data) >= n, err
}

func (in *input) require(t *Thread, n int) error {
	ok, err := in.fill(t, n)
	if !ok && err == nil {
		return truncated(t)
	}
	return err
}

func (in *input) take(t *Thread, n int) ([]byte, error) {
	if len(in.data) < n {
		if err := in.require(t, n); err != nil {
			return nil, err
		}
	}
	taken := in.data[:n]
	in.data = in.data[n:]
	return taken, nil
}

// number reads an unsigned little-endian integer of size bytes.
func (in *input) number(t *Thread, size int) (int, error) {
	data, err := in.take(t, size)
	var n uint64
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	if n > math.MaxInt {
		return 0, t.Raise(object.OverflowError, "size exceeds system's maximum size of %d bytes", math.MaxInt)
	}
	return int(n), err
}

// line returns a line without its end, or an error if it has fewer than least bytes.
func (in *input) line(t *Thread, least int) (string, error) {
	if bytes.IndexByte(in.data, '\n') < 0 && !in.read.IsZero() {
		if err := in.settle(t); err != nil {
			return "", err
		}
		if err := in.fetch(t, in.readLine); err != nil {
			return "", err
		}
	}
	line, rest, found := bytes.Cut(in.data, []byte{'\n'})
	if !found || len(line) < least {
		return "", truncated(t)
	}
	in.data = rest
	return string(line), nil
}
