package sqlite

import (
	"io"
	"math"

	"github.com/taipan-py/taipan/internal/object"
	lib "modernc.org/sqlite/lib"
)

var blobType = object.NewType(object.TypeSpec{Name: "sqlite3.Blob", Flags: object.Weakrefable | object.HasFinalizer, Doc: "One BLOB, to read and write as a file of fixed size."})

type blob struct {
	object.Header
	connection *connection
	db         *database
	size       int
	handle     uintptr // zero once closed
	offset     int
}

// Open the BLOB in one column of one row.
//
//taipan:def connectionType.blobopen(table, column, rowid, /, *, readonly=False, name='main')
func (c *connection) openBlob(t *Thread, table, column cText, rowID int64, readOnly bool, name cText) (b *blob, err error) {
	err = c.with(t, func(d *database) error {
		var names [3]uintptr
		for i, text := range [...]cText{name, table, column} {
			names[i] = d.cString(string(text))
			defer d.free(names[i])
		}
		var handle uintptr
		var code, writable int32
		if !readOnly {
			writable = 1
		}
		t.Blocking(func() {
			handle, _, code = d.withResults(func(handle, _ uintptr) int32 {
				return lib.Xsqlite3_blob_open(&d.TLS, d.handle, names[0], names[1], names[2], rowID, writable, handle)
			})
		})
		if code != lib.SQLITE_OK {
			return d.raise(t)
		}
		d.blobs[handle] = struct{}{}
		b = object.New[blob](t, blobType)
		b.connection, b.db, b.handle, b.size = c, d, handle, int(lib.Xsqlite3_blob_bytes(&d.TLS, handle))
		return nil
	})
	return b, err
}

func (b *blob) with(t *Thread, body func() error) error {
	return b.connection.with(t, func(d *database) error {
		if d != b.db || b.handle == 0 {
			return t.Raise(programmingError, "Cannot operate on a closed blob.")
		}
		return body()
	})
}

func (b *blob) check(t *Thread) error { return b.with(t, func() error { return nil }) }

//taipan:slot blobType.Finalize
func (b *blob) release(t *Thread) (err error) {
	d := b.db
	d.lock(t, b.connection)
	defer d.unlock(t)
	if handle := b.handle; handle != 0 && d.handle != 0 && !d.waiting {
		b.handle = 0
		delete(d.blobs, handle)
		t.Blocking(func() { lib.Xsqlite3_blob_close(&d.TLS, handle) })
	}
	return nil
}

// Close the blob.
//
//taipan:def blobType.close()
func (b *blob) close(t *Thread) error {
	return b.connection.with(t, func(*database) error { return b.release(t) })
}

// Return the blob.
//
//taipan:def blobType.__enter__()
func (b *blob) enter(t *Thread) (*blob, error) { return b, b.check(t) }

// Close the blob.
//
//taipan:def blobType.__exit__(type, val, tb, /)
func (b *blob) exit(t *Thread, _, _, _ Value) (bool, error) {
	return false, b.with(t, func() error { return b.release(t) })
}

// transfer reads or writes data at an offset, under the lock.
func (b *blob) transfer(t *Thread, data []byte, offset int, write bool) error {
	move := lib.Xsqlite3_blob_read
	if write {
		move = lib.Xsqlite3_blob_write
	}
	var code int32
	t.Blocking(func() {
		code = lend(data, func(p uintptr) int32 { return move(&b.db.TLS, b.handle, p, int32(len(data)), int32(offset)) })
	})
	return b.db.check(t, code)
}

// Read at most length bytes, or all the rest.
//
//taipan:def blobType.read(length=-1, /)
func (b *blob) read(t *Thread, length int32) (v Value, err error) {
	err = b.with(t, func() error {
		var data []byte
		v, data = object.AllocBytes(int(min(uint(length), uint(b.size-b.offset))))
		err := b.transfer(t, data, b.offset, false)
		if err == nil {
			b.offset += len(data)
		}
		return err
	})
	return v, err
}

// Write data, which must fit.
//
//taipan:def blobType.write(data, /)
func (b *blob) write(t *Thread, data []byte) error {
	return b.with(t, func() error {
		if len(data) > b.size-b.offset {
			return t.Raise(object.ValueError, "data longer than blob length")
		}
		err := b.transfer(t, data, b.offset, true)
		if err == nil {
			b.offset += len(data)
		}
		return err
	})
}

// Move to an offset from the start, the current position or the end.
//
//taipan:def blobType.seek(offset, origin=0, /)
func (b *blob) seek(t *Thread, offset, origin int32) error {
	return b.with(t, func() error {
		position := int(offset)
		switch origin {
		case io.SeekStart:
		case io.SeekCurrent:
			position += b.offset
		case io.SeekEnd:
			position += b.size
		default:
			return t.Raise(object.ValueError, "'origin' should be os.SEEK_SET, os.SEEK_CUR, or os.SEEK_END")
		}
		if position > math.MaxInt32 {
			return t.Raise(object.OverflowError, "seek offset results in overflow")
		}
		if position < 0 || position > b.size {
			return t.Raise(object.ValueError, "offset out of blob range")
		}
		b.offset = position
		return nil
	})
}

// Return the current position.
//
//taipan:def blobType.tell()
func (b *blob) tell(t *Thread) (offset int, err error) {
	err = b.with(t, func() error { offset = b.offset; return nil })
	return offset, err
}

//taipan:slot blobType.Len
func (b *blob) length(t *Thread) (int, error) { return b.size, b.check(t) }

//taipan:slot blobType.Contains
func (*blob) contains(t *Thread, _ Value) (bool, error) {
	return false, t.Raise(object.TypeError, "argument of type 'sqlite3.Blob' is not a container or iterable")
}

// selection returns the bytes that a subscript picks.
func (b *blob) selection(t *Thread, key Value) (_ object.Bounds, count int, err error) {
	if err := b.check(t); err != nil {
		return object.Bounds{}, 0, err
	}
	if slice := key.Slice(); slice != nil {
		return slice.Resolve(t, b.size)
	}
	if !key.HasIndex() {
		return object.Bounds{}, 0, t.Raise(object.TypeError, "Blob indices must be integers")
	}
	i, err := t.AsIndex(key, object.IndexError)
	if i < 0 {
		i += b.size
	}
	if err == nil && (i < 0 || i >= b.size) {
		err = t.Raise(object.IndexError, "Blob index out of range")
	}
	return object.Bounds{Start: i, Stop: i + 1, Step: 1}, 1, err
}

// readSpan reads from the lowest selected byte to the highest, and returns where that starts.
func (b *blob) readSpan(t *Thread, bounds object.Bounds, count int) (span []byte, start int, err error) {
	last := bounds.Start + (count-1)*bounds.Step
	start = min(bounds.Start, last)
	_, span = object.AllocBytes(max(bounds.Start, last) - start + 1)
	return span, start, b.transfer(t, span, start, false)
}

//taipan:slot blobType.GetItem
func (b *blob) item(t *Thread, key Value) (Value, error) {
	bounds, count, err := b.selection(t, key)
	if err != nil {
		return Value{}, err
	}
	v, selected := object.AllocBytes(count)
	if count == 0 {
		return v, nil
	}
	err = b.with(t, func() error {
		span, start, err := b.readSpan(t, bounds, count)
		bounds.Start -= start
		object.Gather(selected, span, bounds)
		return err
	})
	if err != nil {
		return Value{}, err
	}
	if key.Slice() == nil {
		v = object.NewInt(int(selected[0]))
	}
	return v, nil
}

//taipan:slot blobType.SetItem
func (b *blob) setItem(t *Thread, key, v Value) error {
	bounds, count, err := b.selection(t, key)
	if err != nil {
		return err
	}
	var data []byte
	switch n, fits := v.OrNone().Int64(); {
	case v.IsZero() && key.Slice() != nil:
		return t.Raise(object.TypeError, "Blob doesn't support slice deletion")
	case v.IsZero():
		return t.Raise(object.TypeError, "Blob doesn't support item deletion")
	case key.Slice() != nil:
		if data, err = t.ReadBytes(v); err != nil {
			return err
		}
		if len(data) != count {
			return t.Raise(object.IndexError, "Blob slice assignment is wrong size")
		}
	case !v.IsInt():
		return t.Raise(object.TypeError, "'%s' object cannot be interpreted as an integer", v.TypeName())
	case !fits || n < 0 || n > 255:
		return t.Raise(object.ValueError, "byte must be in range(0, 256)")
	default:
		data = []byte{byte(n)}
	}
	if count == 0 {
		return nil
	}
	return b.with(t, func() error {
		span, start, err := b.readSpan(t, bounds, count)
		if err != nil {
			return err
		}
		for i, c := range data {
			span[bounds.Start-start+i*bounds.Step] = c
		}
		return b.transfer(t, span, start, true)
	})
}
