package pickle

import (
	"encoding/binary"
	"strconv"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

var picklerType = object.NewType(object.TypeSpec{Name: "_pickle.Pickler", Flags: object.Subclassable, Doc: "Write pickles to a binary file."})

// pickler holds what lasts from one dump to the next.
type pickler struct {
	object.Header
	protocol   int
	fixImports bool
	bin, fast  int32
	// These are zero when unset.
	write, bufferCallback, dispatchTable, persistentID Value

	memo object.Shared[identityTable]
	busy atomic.Bool
}

//taipan:slot picklerType.New
func newPickler(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[pickler](t, cls).Value(), nil
}

func (p *pickler) configure(t *Thread, protocol Value, fixImports bool, bufferCallback Value) (err error) {
	number := defaultProtocol
	if protocol != object.None {
		if number, err = t.AsInt(protocol); err != nil {
			return err
		}
	}
	if number > highestProtocol {
		return t.Raise(object.ValueError, "pickle protocol must be <= %d", highestProtocol)
	}
	if number < 0 {
		number = highestProtocol
	}
	if bufferCallback == object.None {
		bufferCallback = Value{}
	} else if number < 5 {
		return t.Raise(object.ValueError, "buffer_callback needs protocol >= 5")
	}
	p.protocol, p.bin, p.fast, p.fixImports, p.bufferCallback = number, int32(min(number, 1)), 0, fixImports && number < 3, bufferCallback
	p.clearMemo()
	return nil
}

//taipan:init picklerType(file, protocol=None, fix_imports=True, buffer_callback=None)
func (p *pickler) init(t *Thread, file, protocol Value, fixImports bool, bufferCallback Value) error {
	if p.busy.Load() {
		return t.Raise(object.RuntimeError, "Pickler object is already used")
	}
	if err := p.configure(t, protocol, fixImports, bufferCallback); err != nil {
		return err
	}
	write, err := t.OptionalAttr(file, nameWrite)
	if err != nil {
		return err
	}
	if write.IsZero() {
		return t.Raise(object.TypeError, "file must have a 'write' attribute")
	}
	p.write.Store(write)
	table, err := t.OptionalAttr(p.Value(), nameDispatchTable)
	p.dispatchTable.Store(table)
	return err
}

// Write the pickle of an object to the file.
//
//taipan:def picklerType.dump(obj, /)
func (p *pickler) dump(t *Thread, v Value) error {
	if p.write.Load().IsZero() {
		return t.Raise(picklingError, "Pickler.__init__() was not called by %s.__init__()", p.Type().Name())
	}
	if !p.busy.CompareAndSwap(false, true) {
		return t.Raise(object.RuntimeError, "Pickler object is already used")
	}
	defer p.busy.Store(false)
	persistentID, err := t.GetAttr(p.Value(), namePersistentID)
	if err != nil {
		return err
	}
	if own := object.As[object.Builtin](persistentID, object.BuiltinType); own != nil && own.Class == picklerType {
		persistentID = Value{}
	}
	override, err := t.OptionalAttr(p.Value(), nameReducerOverride)
	if err != nil {
		return err
	}
	rest, err := p.run(t, v, persistentID, override)
	if err == nil {
		_, err = t.Call(p.write.Load(), object.WrapBytes(rest))
	}
	return err
}

// run pickles an object, and returns what it has not written to the file.
func (p *pickler) run(t *Thread, v, persistentID, override Value) ([]byte, error) {
	e := encoder{
		t: t, p: p, protocol: p.protocol, binary: p.bin != 0, persistentID: persistentID, override: override,
		registries: object.State[registries](t), out: make([]byte, 0, 128), frame: noFrame,
	}
	if e.protocol >= 2 {
		e.out = append(e.out, opProto, byte(e.protocol))
	}
	e.openFrame()
	if err := e.save(v); err != nil {
		return nil, err
	}
	e.op(opStop)
	e.closeFrame()
	return e.out, nil
}

// Forget which objects have been pickled.
//
//taipan:def picklerType.clear_memo()
func (p *pickler) clearMemo() { p.memo.Store(newIdentityTable(16)) }

func (p *pickler) table() *identityTable {
	if p.memo.Load() == nil {
		p.clearMemo()
	}
	return p.memo.Load()
}

// Return None: by default no object is pickled by reference.
//
//taipan:def picklerType.persistent_id(obj, /)
func (p *pickler) noPersistentID(_ Value) {}

// An instance can be given its own persistent_id or persistent_load, though it has no __dict__.

//taipan:slot picklerType.GetAttr
func (p *pickler) getAttr(t *Thread, name *object.Str) (Value, error) {
	return getHookOrAttr(t, p.Value(), name, namePersistentID, &p.persistentID)
}

//taipan:slot picklerType.SetAttr
func (p *pickler) setAttr(t *Thread, name *object.Str, v Value) error {
	return setHookOrAttr(t, p.Value(), name, v, namePersistentID, &p.persistentID)
}

func getHookOrAttr(t *Thread, self Value, name, hookName *object.Str, hook *Value) (Value, error) {
	if v := hook.Load(); !v.IsZero() && name.String() == hookName.String() {
		return v, nil
	}
	return t.GenericGetAttr(self, name)
}

func setHookOrAttr(t *Thread, self Value, name *object.Str, v Value, hookName *object.Str, hook *Value) error {
	if name.String() != hookName.String() {
		return t.GenericSetAttr(self, name, v)
	}
	hook.Store(v)
	return nil
}

//taipan:member picklerType.bin
func (p *pickler) getBin() int { return int(p.bin) }

//taipan:set picklerType.bin
func (p *pickler) setBin(t *Thread, v Value) error { return setFlag(t, &p.bin, v) }

//taipan:member picklerType.fast
func (p *pickler) getFast() int { return int(p.fast) }

//taipan:set picklerType.fast
func (p *pickler) setFast(t *Thread, v Value) (err error) { return setFlag(t, &p.fast, v) }

func setFlag(t *Thread, flag *int32, v Value) error {
	if v.IsZero() {
		return t.Raise(object.TypeError, "can't delete numeric/char attribute")
	}
	n, err := t.AsInt32(v)
	if err == nil {
		*flag = n
	}
	return err
}

//taipan:member picklerType.dispatch_table
func (p *pickler) getDispatchTable(t *Thread) (Value, error) {
	if table := p.dispatchTable.Load(); !table.IsZero() {
		return table, nil
	}
	return Value{}, t.NoAttribute(p.Value(), nameDispatchTable)
}

//taipan:set picklerType.dispatch_table
func (p *pickler) setDispatchTable(table Value) { p.dispatchTable.Store(table) }

// encoder is the state of one dump.
type encoder struct {
	t                      *Thread
	p                      *pickler
	registries             *registries
	protocol               int
	binary                 bool
	persistentID, override Value // zero when unset
	out                    []byte
	frame                  int     // where the open frame's header is
	path                   []Value // the containers being saved, when there is no memo to show a cycle
}

const (
	noFrame         = -1
	frameHeaderSize = 9
	minFrameSize    = 4
	frameTarget     = 64 << 10
)

func (e *encoder) op(code byte) { e.out = append(e.out, code) }

// opWith writes an opcode with a little-endian argument of size bytes.
func (e *encoder) opWith(code byte, size, n int) {
	e.out = binary.LittleEndian.AppendUint64(append(e.out, code), uint64(n))[:len(e.out)+1+size]
}

func (e *encoder) line(code byte, text string) {
	e.out = append(append(append(e.out, code), text...), '\n')
}

func (e *encoder) openFrame() {
	if e.protocol >= 4 {
		e.frame = len(e.out)
		e.opWith(opFrame, 8, 0)
	}
}

func (e *encoder) closeFrame() {
	if e.frame == noFrame {
		return
	}
	if body := e.out[e.frame+frameHeaderSize:]; len(body) >= minFrameSize {
		binary.LittleEndian.PutUint64(e.out[e.frame+1:], uint64(len(body)))
	} else {
		e.out = append(e.out[:e.frame], body...)
	}
	e.frame = noFrame
}

// flush passes what has been encoded to the file, if there is one.
func (e *encoder) flush() error {
	write := e.p.write.Load()
	if write.IsZero() {
		return e.t.CheckSize(len(e.out), 2)
	}
	_, err := e.t.Call(write, object.NewBytes(e.out))
	e.out = e.out[:0]
	return err
}

// endOfObject starts a new frame if this one is full.
func (e *encoder) endOfObject() error {
	if e.frame == noFrame || len(e.out)-e.frame-frameHeaderSize < frameTarget {
		return nil
	}
	e.closeFrame()
	err := e.flush()
	if e.openFrame(); err != nil {
		return err
	}
	return e.t.Poll()
}

// payload writes an opcode, a size and data. Large data goes outside the frames, and straight to the
// file, as owner unless that is zero.
func (e *encoder) payload(code byte, sizeBytes int, data []byte, owner Value) (err error) {
	if len(data) < frameTarget {
		e.opWith(code, sizeBytes, len(data))
		e.out = append(e.out, data...)
		return nil
	}
	e.closeFrame()
	e.opWith(code, sizeBytes, len(data))
	if write := e.p.write.Load(); write.IsZero() {
		if err = e.t.CheckSize(len(e.out)+len(data), 1); err == nil {
			e.out = append(e.out, data...)
		}
	} else if err = e.flush(); err == nil {
		if owner.IsZero() {
			owner = object.NewBytes(data)
		}
		_, err = e.t.Call(write, owner)
	}
	e.openFrame()
	return err
}

func (e *encoder) memoOp(text, short, long byte, index int) {
	switch {
	case !e.binary:
		e.line(text, strconv.Itoa(index))
	case index < 256:
		e.opWith(short, 1, index)
	default:
		e.opWith(long, 4, index)
	}
}

// remember gives an object that has just been written the next index.
func (e *encoder) remember(v Value) {
	if e.p.fast != 0 {
		return
	}
	table := e.p.memo.Load()
	index := table.count
	if grown := table.with(v, index); grown != table {
		e.p.memo.Store(grown)
	}
	if e.protocol >= 4 {
		e.op(opMemoize)
	} else {
		e.memoOp(opPut, opBinPut, opLongBinPut, index)
	}
}

// recall writes a reference to an object, after some opcodes, if it has been remembered.
func (e *encoder) recall(v Value, first ...byte) bool {
	slot := e.p.memo.Load().find(v)
	if slot.key.IsZero() {
		return false
	}
	e.out = append(e.out, first...)
	e.memoOp(opGet, opBinGet, opLongBinGet, slot.index)
	return true
}
