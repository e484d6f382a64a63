// Package io is the module _io: files, their buffered and text layers, and streams in memory.
//
// Each layer reaches the one below through its Python methods, so that any object can stand there,
// and goes straight to the Go code when that object is exactly one of the types here.
package io

//go:generate go run ../../gen/natives

import (
	"syscall"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("_io", "The streams behind the io module.")

var (
	nameClose       = object.Intern("close")
	nameClosed      = object.Intern("closed")
	nameDeallocWarn = object.Intern("_dealloc_warn")
	nameDecode      = object.Intern("decode")
	nameEncode      = object.Intern("encode")
	nameFileno      = object.Intern("fileno")
	nameFinalizing  = object.Intern("_finalizing")
	nameFlush       = object.Intern("flush")
	nameGetstate    = object.Intern("getstate")
	nameIsatty      = object.Intern("isatty")
	nameMode        = object.Intern("mode")
	nameName        = object.Intern("name")
	nameNewlines    = object.Intern("newlines")
	namePeek        = object.Intern("peek")
	nameRead        = object.Intern("read")
	nameRead1       = object.Intern("read1")
	nameReadable    = object.Intern("readable")
	nameReadall     = object.Intern("readall")
	nameReadinto    = object.Intern("readinto")
	nameReadline    = object.Intern("readline")
	nameReset       = object.Intern("reset")
	nameSeek        = object.Intern("seek")
	nameSeekable    = object.Intern("seekable")
	nameSetstate    = object.Intern("setstate")
	nameTell        = object.Intern("tell")
	nameTruncate    = object.Intern("truncate")
	nameWritable    = object.Intern("writable")
	nameWrite       = object.Intern("write")
)

// The values of whence.
const (
	seekStart = iota
	seekCurrent
	seekEnd
)

type state struct {
	unsupported Value // the class UnsupportedOperation, once it is made
}

func unsupportedClass(t *Thread) (*object.Type, error) {
	slot := &object.State[state](t).unsupported
	if slot.Load().IsZero() {
		class, err := t.NewClass("io.UnsupportedOperation", "", object.OSError, object.ValueError)
		if err != nil {
			return nil, err
		}
		slot.CompareAndSwap(Value{}, class.Value())
	}
	return slot.Load().Class(), nil
}

func unsupported(t *Thread, message string) error {
	class, err := unsupportedClass(t)
	if err != nil {
		return err
	}
	return t.RaiseValue(class, object.NewStr(message))
}

func errClosed(t *Thread) error { return t.Raise(object.ValueError, "I/O operation on closed file.") }

func errUninitialized(t *Thread) error {
	return t.Raise(object.ValueError, "I/O operation on uninitialized object")
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	class, err := unsupportedClass(t)
	if err != nil {
		return err
	}
	for _, typ := range []*object.Type{
		class, object.BlockingIOError, baseType, rawBaseType, bufferedBaseType, textBaseType, fileType, readerType,
		writerType, randomType, pairType, textType, newlineDecoderType, bytesIOType, stringIOType,
	} {
		m.AddType(t, typ)
	}
	m.Add(t, "DEFAULT_BUFFER_SIZE", object.NewInt(oscall.BlockSize))
	return nil
}

// optionalSize is a count for which None, like any negative number, means no limit.
type optionalSize int

func (n *optionalSize) Convert(t *Thread, v Value, _ object.Param) error {
	if *n = -1; v.IsNone() {
		return nil
	}
	if !v.HasIndex() {
		return t.Raise(object.TypeError, "argument should be integer or None, not '%s'", v.TypeName())
	}
	size, err := t.AsIndex(v, object.OverflowError)
	*n = optionalSize(size)
	return err
}

// callRetrying calls a method again for as long as it raises InterruptedError.
func callRetrying(t *Thread, v Value, name *object.Str, args ...Value) (Value, error) {
	for {
		result, err := t.CallMethod(v, name, args...)
		if !object.IsError(err, object.OSError) || t.AsException(err).Field(object.FieldErrno) != object.NewInt(int(syscall.EINTR)) {
			return result, err
		}
	}
}

// callVoid calls a method for its effect.
func callVoid(t *Thread, v Value, name *object.Str, args ...Value) error {
	_, err := t.CallMethod(v, name, args...)
	return err
}

// callTruth calls a method that answers yes or no.
func callTruth(t *Thread, v Value, name *object.Str) (bool, error) {
	answer, err := t.CallMethod(v, name)
	if err != nil {
		return false, err
	}
	return t.Truth(answer)
}

func attrTruth(t *Thread, v Value, name *object.Str) (bool, error) {
	answer, err := t.GetAttr(v, name)
	if err != nil {
		return false, err
	}
	return t.Truth(answer)
}

// chain returns the later of two errors, with the earlier as its context.
func chain(t *Thread, earlier, later error) error {
	if earlier == nil || later == nil {
		if later != nil {
			return later
		}
		return earlier
	}
	return object.Chain(later, t.AsException(earlier).Value())
}

// streamLock is held while a stream calls the layer below, which may block or run Python code. It
// stands on an object.Mutex so that a stream that one thread uses pays for no atomic instruction.
type streamLock struct {
	mutex    object.Mutex // guards owner and released
	owner    object.Shared[Thread]
	released chan struct{} // nil unless a thread is waiting
	depth    int
}

func (l *streamLock) heldBy(t *Thread) bool { return l.owner.Load() == t }

func (l *streamLock) try(t *Thread) bool {
	t.Lock(&l.mutex)
	free := l.owner.Load() == nil
	if free {
		l.owner.Store(t)
	}
	t.Unlock(&l.mutex)
	return free
}

// acquire takes the lock, which the thread may already hold.
func (l *streamLock) acquire(t *Thread) error {
	for !l.try(t) {
		if l.heldBy(t) {
			l.depth++
			break
		}
		if !l.await(t) {
			return t.Raise(object.PythonFinalizationError, "could not acquire the lock of a stream at interpreter shutdown, possibly due to daemon threads")
		}
	}
	return nil
}

// await waits for a release. At shutdown it gives up, because the holder may be a daemon thread.
func (l *streamLock) await(t *Thread) (released bool) {
	t.Lock(&l.mutex)
	if l.released == nil && l.owner.Load() != nil {
		l.released = make(chan struct{})
	}
	signal := l.released
	t.Unlock(&l.mutex)
	if signal == nil {
		return true
	}
	var patience <-chan time.Time
	if t.Interp.Finalizing.Load() {
		patience = time.After(time.Second)
	}
	t.Blocking(func() {
		select {
		case <-signal:
			released = true
		case <-patience:
		}
	})
	return released
}

func (l *streamLock) release(t *Thread) {
	if l.depth > 0 {
		l.depth--
		return
	}
	t.Lock(&l.mutex)
	l.owner.Store(nil)
	signal := l.released
	if signal != nil {
		l.released = nil
	}
	if t.Unlock(&l.mutex); signal != nil {
		close(signal)
	}
}
