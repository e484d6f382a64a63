package sqlite

import (
	"math"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	lib "modernc.org/sqlite/lib"
)

var cursorType = object.NewType(object.TypeSpec{Name: "sqlite3.Cursor", Flags: object.Subclassable | object.Weakrefable, Doc: "Executes statements and fetches their rows."})

type cursor struct {
	object.Header
	connection                         object.Shared[connection] // nil until __init__
	description, lastRowID, rowFactory Value
	rowCount, arraySize                atomic.Int64
	closed                             atomic.Bool

	// user is the thread that is inside one of the cursor's methods. It guards the rest.
	user       atomic.Pointer[Thread]
	db         *database // that lent the statement
	loan       *loan     // nil unless there is a row to fetch
	converters []Value
	ahead      []*object.Tuple // rows that were read before they were asked for
}

//taipan:new cursorType(*args, **kwargs)
func newCursor(t *Thread, cls *object.Type, _ object.Args) *cursor { return object.New[cursor](t, cls) }

func (cur *cursor) attach(c *connection) {
	cur.rowCount.Store(-1)
	cur.arraySize.Store(1)
	cur.connection.Store(c)
}

//taipan:init cursorType(connection, /)
func (cur *cursor) init(t *Thread, v Value) error {
	c := object.As[connection](v, connectionType)
	if c == nil {
		return t.Raise(object.TypeError, "Cursor() argument 1 must be sqlite3.Connection, not %s", v.TypeName())
	}
	if err := cur.claim(t); err != nil {
		return err
	}
	defer cur.user.Store(nil)
	if d := cur.db; cur.loan != nil {
		d.lock(t, cur.connection.Load())
		cur.finish(t)
		d.unlock(t)
	}
	cur.ahead = nil
	cur.description.Store(Value{})
	cur.lastRowID.Store(Value{})
	cur.rowFactory.Store(Value{})
	cur.attach(c)
	return c.checkThread(t)
}

func (cur *cursor) claim(t *Thread) error {
	if !cur.user.CompareAndSwap(nil, t) {
		return t.Raise(programmingError, "Recursive use of cursors not allowed.")
	}
	return nil
}

// with runs body with the database locked and the cursor claimed.
func (cur *cursor) with(t *Thread, body func(c *connection, d *database) error) error {
	c := cur.connection.Load()
	if c == nil {
		return t.Raise(programmingError, "Base Cursor.__init__ not called.")
	}
	if cur.closed.Load() {
		return t.Raise(programmingError, "Cannot operate on a closed cursor.")
	}
	return c.with(t, func(d *database) error {
		if err := cur.claim(t); err != nil {
			return err
		}
		defer cur.user.Store(nil)
		if cur.db != d { // the connection was opened anew
			cur.db, cur.loan = d, nil
		}
		return body(c, d)
	})
}

// finish gives the statement back, if the cursor has one.
func (cur *cursor) finish(t *Thread) (code int32) {
	if cur.loan != nil && cur.db.handle != 0 {
		code = cur.db.takeBack(t, cur.loan.statement)
	}
	cur.loan = nil
	return code
}

// Execute one statement.
//
//taipan:def cursorType.execute(sql, parameters=?, /)
func (cur *cursor) execute(t *Thread, sql *object.Str, parameters Value) (*cursor, error) {
	if parameters.IsZero() {
		parameters = object.EmptyTuple.Value()
	}
	return cur, cur.with(t, func(c *connection, d *database) error {
		err := cur.start(t, c, sql, false)
		var hasRow bool
		if err == nil {
			hasRow, err = cur.runOnce(t, c, parameters)
		}
		// Nothing is committed while a statement that writes is unfinished, and programs drop the cursor
		// of an INSERT with RETURNING, or of a PRAGMA, without reading it. So that is finished at once.
		for hasRow && lib.Xsqlite3_stmt_readonly(&d.TLS, cur.loan.handle) == 0 {
			var values *object.Tuple
			if values, err = cur.readRow(t, c.textFactory.Load()); err != nil {
				hasRow = false
				break
			}
			cur.ahead = append(cur.ahead, values)
			hasRow, err = cur.stepped(t, d.step(t, cur.loan.handle))
		}
		if err != nil {
			cur.rowCount.Store(-1)
			cur.ahead = nil
		} else {
			cur.lastRowID.Store(object.NewInt64(lib.Xsqlite3_last_insert_rowid(&d.TLS, d.handle)))
		}
		if !hasRow {
			cur.finish(t)
		}
		return err
	})
}

// Execute one statement for each set of parameters.
//
//taipan:def cursorType.executemany(sql, seq_of_parameters, /)
func (cur *cursor) executeMany(t *Thread, sql *object.Str, sets Value) (*cursor, error) {
	return cur, cur.with(t, func(c *connection, d *database) error {
		items, err := t.Cursor(sets)
		if err != nil {
			return err
		}
		defer cur.finish(t)
		for err = cur.start(t, c, sql, true); err == nil; {
			// The iterator may wait for another thread that uses this connection.
			d.unlock(t)
			var parameters Value
			err = t.Protect(func() (err error) {
				if parameters, err = items.Next(t); err == nil {
					err = t.Poll()
				}
				return err
			})
			d.lock(t, c)
			switch {
			case err != nil:
			case d.closed.Load():
				err = raiseClosed(t)
			case parameters.IsZero():
				return nil
			default:
				var hasRow bool
				for hasRow, err = cur.runOnce(t, c, parameters); hasRow; {
					hasRow, err = cur.stepped(t, d.step(t, cur.loan.handle))
				}
				d.reset(t, cur.loan.handle)
			}
		}
		cur.rowCount.Store(-1)
		return err
	})
}

// start borrows a statement, and opens a transaction if it needs one.
func (cur *cursor) start(t *Thread, c *connection, sql *object.Str, many bool) (err error) {
	d := cur.db
	cur.description.Store(Value{})
	cur.finish(t)
	cur.ahead = nil
	if cur.loan, err = d.borrow(t, sql); err != nil {
		return err
	}
	if many && lib.Xsqlite3_stmt_readonly(&d.TLS, cur.loan.handle) != 0 {
		return t.Raise(programmingError, "executemany() can only execute DML statements.")
	}
	if !cur.loan.modifies {
		cur.rowCount.Store(-1)
		return nil
	}
	cur.rowCount.Store(0)
	if level := c.isolationLevel.Load(); c.uses(legacyControl) && !level.IsNone() && !d.inTransaction() {
		return d.run(t, "BEGIN "+level.Str().String())
	}
	return nil
}

// runOnce binds parameters, and runs the statement as far as its first row.
func (cur *cursor) runOnce(t *Thread, c *connection, parameters Value) (hasRow bool, err error) {
	d, s := cur.db, cur.loan.statement
	if err := d.bindAll(t, s, parameters); err != nil {
		return false, err
	}
	if d.closed.Load() {
		return false, raiseClosed(t)
	}
	if hasRow, err = cur.stepped(t, d.firstStep(t, s.handle)); err != nil {
		return false, err
	}
	detectTypes := c.detectTypes.Load()
	if cur.converters = nil; hasRow && detectTypes != 0 {
		if cur.converters, err = d.converters(t, s, detectTypes); err != nil {
			return false, err
		}
	}
	cur.description.Store(d.describe(s, detectTypes))
	return hasRow, nil
}

// stepped takes note of what a step returned.
func (cur *cursor) stepped(t *Thread, code int32) (hasRow bool, err error) {
	switch d := cur.db; {
	case code == lib.SQLITE_ROW:
		return true, nil
	case code != lib.SQLITE_DONE:
		return false, d.raise(t)
	case cur.loan.modifies:
		cur.rowCount.Add(lib.Xsqlite3_changes64(&d.TLS, d.handle))
	}
	return false, nil
}

// Execute several statements, after committing any transaction that was opened implicitly.
//
//taipan:def cursorType.executescript(sql_script, /)
func (cur *cursor) executeScript(t *Thread, script cText) (*cursor, error) {
	return cur, cur.with(t, func(c *connection, d *database) error {
		if len(script) > d.limit(lib.SQLITE_LIMIT_SQL_LENGTH) {
			return t.Raise(dataError, "query string is too large")
		}
		if c.uses(legacyControl) {
			if err := c.commit(t); err != nil {
				return err
			}
		}
		return d.run(t, string(script))
	})
}

// Return the next row, or None.
//
//taipan:def cursorType.fetchone()
func (cur *cursor) fetchOne(t *Thread) (Value, error) { return cur.next(t) }

//taipan:iterator cursorType
func (cur *cursor) next(t *Thread) (Value, error) {
	var values *object.Tuple
	err := cur.with(t, func(c *connection, d *database) (err error) {
		if len(cur.ahead) > 0 {
			values, cur.ahead = cur.ahead[0], cur.ahead[1:]
		}
		if cur.loan == nil {
			return nil
		}
		if values, err = cur.readRow(t, c.textFactory.Load()); err != nil {
			return err
		}
		// Stepping ahead lets go of the file's locks as soon as the last row is fetched.
		hasRow, err := cur.stepped(t, d.step(t, cur.loan.handle))
		if !hasRow {
			cur.finish(t)
		}
		return err
	})
	if err != nil || values == nil {
		return Value{}, err
	}
	switch factory := cur.rowFactory.Load(); {
	case factory.IsNone():
		return values.Value(), nil
	case factory == rowType.Value():
		return makeRow(t, rowType, cur, values).Value(), nil
	default:
		return t.Call(factory, cur.Value(), values.Value())
	}
}

func (cur *cursor) readRow(t *Thread, textFactory Value) (_ *object.Tuple, err error) {
	tls, handle := &cur.db.TLS, cur.loan.handle
	values := object.AllocTuple(int(lib.Xsqlite3_data_count(tls, handle)))
	for i := range int32(values.Len()) {
		v := object.None
		switch kind := lib.Xsqlite3_column_type(tls, handle, i); {
		case kind == lib.SQLITE_NULL:
		case int(i) < len(cur.converters) && !cur.converters[i].IsZero():
			if data := lib.Xsqlite3_column_blob(tls, handle, i); data != 0 {
				v, err = t.Call(cur.converters[i], object.NewBytes(view(data, int(lib.Xsqlite3_column_bytes(tls, handle, i)))))
			}
		case kind == lib.SQLITE_INTEGER:
			v = object.NewInt64(lib.Xsqlite3_column_int64(tls, handle, i))
		case kind == lib.SQLITE_FLOAT:
			v = object.NewFloat(lib.Xsqlite3_column_double(tls, handle, i))
		case kind == lib.SQLITE_BLOB:
			v = object.NewBytes(view(lib.Xsqlite3_column_blob(tls, handle, i), int(lib.Xsqlite3_column_bytes(tls, handle, i))))
		default:
			v, err = cur.readText(t, i, textFactory)
		}
		if err != nil {
			return nil, err
		}
		values.Items()[i] = v
	}
	return values, nil
}

func (cur *cursor) readText(t *Thread, i int32, factory Value) (Value, error) {
	tls, handle := &cur.db.TLS, cur.loan.handle
	text := view(lib.Xsqlite3_column_text(tls, handle, i), int(lib.Xsqlite3_column_bytes(tls, handle, i)))
	switch factory.Class() {
	case object.StrType:
		if !utf8.Valid(text) {
			return Value{}, t.Raise(operationalError, "Could not decode to UTF-8 column '%s' with text '%s'",
				strings.ToValidUTF8(cur.db.columnName(cur.loan.statement, i), "\uFFFD"), strings.ToValidUTF8(string(text[:min(len(text), 150)]), "\uFFFD"))
		}
		return object.NewStrFromBytes(text), nil
	case object.BytesType:
		return object.NewBytes(text), nil
	case builtins.ByteArrayType:
		return builtins.NewByteArray(t, append([]byte(nil), text...)).Value(), nil
	}
	return t.Call(factory, object.NewBytes(text))
}

func (cur *cursor) fetch(t *Thread, most int64) (*object.List, error) {
	rows := object.NewList(t)
	for range most {
		row, err := cur.next(t)
		if err != nil || row.IsZero() {
			return rows, err
		}
		rows.Append(t, row)
		if err := t.Poll(); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func toRowCount(t *Thread, v Value) (int64, error) {
	v, err := t.Index(v)
	if err != nil {
		return 0, err
	}
	if v.IntSign() < 0 {
		return 0, t.Raise(object.ValueError, "Cannot convert negative int")
	}
	if n, ok := v.Int64(); ok && n <= math.MaxUint32 {
		return n, nil
	}
	return 0, t.Raise(object.OverflowError, "Python int too large for C uint32_t")
}

// Return a list of at most size more rows. The default is arraysize.
//
//taipan:def cursorType.fetchmany(size=?)
func (cur *cursor) fetchMany(t *Thread, size Value) (_ *object.List, err error) {
	most := cur.arraySize.Load()
	if !size.IsZero() {
		if most, err = toRowCount(t, size); err != nil {
			return nil, err
		}
	}
	if most == 0 {
		return object.NewList(t), cur.with(t, func(*connection, *database) error { return nil })
	}
	return cur.fetch(t, most)
}

// Return a list of the remaining rows.
//
//taipan:def cursorType.fetchall()
func (cur *cursor) fetchAll(t *Thread) (*object.List, error) { return cur.fetch(t, math.MaxInt64) }

// Close the cursor.
//
//taipan:def cursorType.close()
func (cur *cursor) close(t *Thread) error {
	c := cur.connection.Load()
	if cur.closed.Load() && c != nil {
		return c.with(t, func(*database) error { return nil })
	}
	return cur.with(t, func(_ *connection, d *database) error {
		cur.closed.Store(true)
		return d.check(t, cur.finish(t))
	})
}

// Do nothing, as the DB-API allows.
//
//taipan:def cursorType.setinputsizes(sizes, /)
func (*cursor) setInputSizes(_ Value) {}

// Do nothing, as the DB-API allows.
//
//taipan:def cursorType.setoutputsize(size, column=None, /)
func (*cursor) setOutputSize(_, _ Value) {}

//taipan:member cursorType.connection
func (cur *cursor) getConnection() *connection { return cur.connection.Load() }

//taipan:member cursorType.description
func (cur *cursor) getDescription() Value { return cur.description.Load() }

//taipan:member cursorType.lastrowid
func (cur *cursor) getLastRowID() Value { return cur.lastRowID.Load() }

//taipan:member cursorType.rowcount
func (cur *cursor) getRowCount() int64 { return cur.rowCount.Load() }

//taipan:get cursorType.arraysize
func (cur *cursor) getArraySize() int64 { return cur.arraySize.Load() }

//taipan:set cursorType.arraysize
func (cur *cursor) setArraySize(t *Thread, v Value) error {
	if v.IsZero() {
		return t.Raise(object.TypeError, "cannot delete arraysize attribute")
	}
	n, err := toRowCount(t, v)
	if err == nil {
		cur.arraySize.Store(n)
	}
	return err
}

//taipan:get cursorType.row_factory
func (cur *cursor) getRowFactory() Value { return cur.rowFactory.Load() }

//taipan:set cursorType.row_factory
func (cur *cursor) setRowFactory(t *Thread, v Value) error {
	return setFactory(t, &cur.rowFactory, "row_factory", v)
}
