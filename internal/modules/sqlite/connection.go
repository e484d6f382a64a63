package sqlite

import (
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

var (
	connectionType = object.NewType(object.TypeSpec{Name: "sqlite3.Connection", Flags: object.Subclassable | object.HasFinalizer, Doc: "A connection to an SQLite database."})
	statementType  = object.NewType(object.TypeSpec{Name: "sqlite3.Statement"})
)

type connection struct {
	object.Header
	db                      object.Shared[database] // nil until __init__ succeeds
	onlyThread              atomic.Uint64           // the thread that may use it, or zero for any
	control                 atomic.Int32            // a transactionControl
	detectTypes             atomic.Int32
	isolationLevel          Value // a str or None
	rowFactory, textFactory Value
	callbacks               object.Shared[callbacks] // replaced together with db
}

// transactionControl is the autocommit attribute.
type transactionControl int32

const (
	legacyControl transactionControl = iota - 1
	autocommitOff
	autocommitOn
)

func (c *transactionControl) Convert(t *Thread, v Value, _ object.Param) error {
	switch n, _ := v.Int64(); {
	case v == object.True, v == object.False, n == int64(legacyControl):
		*c = transactionControl(n)
		return nil
	}
	return t.Raise(object.ValueError, "autocommit must be True, False, or sqlite3.LEGACY_TRANSACTION_CONTROL")
}

func (c *connection) uses(control transactionControl) bool { return c.control.Load() == int32(control) }

func toIsolationLevel(t *Thread, v Value) (Value, error) {
	if v.IsNone() {
		return object.None, nil
	}
	if v.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "isolation_level must be str or None")
	}
	var text cText
	if err := text.Convert(t, v, object.Param{}); err != nil {
		return Value{}, err
	}
	switch level := strings.ToUpper(string(text)); level {
	case "", "DEFERRED", "IMMEDIATE", "EXCLUSIVE":
		if v.Str().IsASCII() {
			return object.NewASCII(level), nil
		}
	}
	return Value{}, t.Raise(object.ValueError, "isolation_level string must be '', 'DEFERRED', 'IMMEDIATE', or 'EXCLUSIVE'")
}

func init() {
	connectionType.Static.Fill = func(t *Thread, dict *object.Dict) {
		for _, class := range errorClasses {
			dict.SetName(t, class.ShortName(), class.Value())
		}
		for _, def := range connectionType.Static.Defs {
			switch def.Name {
			case "create_function", "create_aggregate":
				deprecateKeywords(def, 3)
			case "set_authorizer", "set_progress_handler", "set_trace_callback":
				deprecateKeywords(def, 1)
			}
		}
	}
}

// deprecateKeywords makes a method warn when any of its first count parameters is passed by name.
func deprecateKeywords(def *object.Def, count int) {
	call, p := def.Call, def.Signature.Params
	names, plural := "'"+p[0]+"'", ""
	if count > 1 {
		names, plural = "'"+strings.Join(p[:count-1], "', '")+"' and '"+p[count-1]+"'", "s"
	}
	def.Signature = nil // or a warm call site would bind the keywords itself
	def.Call = func(t *Thread, self Value, args object.Args) (Value, error) {
		if args.Len() < count && args.HasKeywords() {
			err := t.Warn(object.DeprecationWarning, 1, "Passing keyword argument%[1]s %[2]s to _sqlite3.Connection.%[3]s() is deprecated. "+
				"Parameter%[1]s %[2]s will become positional-only in Python 3.15.", plural, names, def.Name)
			if err != nil {
				return Value{}, err
			}
		}
		return call(t, self, args)
	}
}

//taipan:new connectionType(*args, **kwargs)
func newConnection(t *Thread, cls *object.Type, _ object.Args) *connection {
	return object.New[connection](t, cls)
}

//taipan:init connectionType(database, timeout=5.0, detect_types=0, isolation_level='', check_same_thread=True, factory=?, cached_statements=128, uri=False, *, autocommit=-1)
func (c *connection) init(t *Thread, path Value, timeout float64, detectTypes int32, level Value, sameThread bool, _ Value, cacheSize int32, uri bool, control transactionControl) error {
	level, err := toIsolationLevel(t, level)
	if err != nil {
		return err
	}
	if err := object.Hooks.Audit(t, "sqlite3.connect", path); err != nil {
		return err
	}
	name, err := oscall.ToName(t, path)
	if err != nil {
		return err
	}
	if old := c.db.Load(); old != nil {
		c.db.Store(nil)
		old.lock(t, c)
		old.closed.Store(true)
		old.unlock(t)
	}
	var flags int32
	if uri {
		flags = lib.SQLITE_OPEN_URI
	}
	d, err := openDatabase(t, name, flags, int32(max(0, min(timeout*1000, math.MaxInt32))), int(cacheSize))
	if err != nil {
		return err
	}
	if c.onlyThread.Store(0); sameThread {
		c.onlyThread.Store(t.Ident)
	}
	c.control.Store(int32(control))
	c.detectTypes.Store(detectTypes)
	c.isolationLevel.Store(level)
	c.rowFactory.Store(object.None)
	c.textFactory.Store(object.StrType.Value())
	c.callbacks.Store(&callbacks{db: d, byID: map[uintptr]Value{}})
	c.db.Store(d)
	if err := object.Hooks.Audit(t, "sqlite3.connect/handle", c.Value()); err != nil || control != autocommitOff {
		return err
	}
	return c.with(t, func(d *database) error { return d.run(t, "BEGIN") })
}

func (c *connection) checkThread(t *Thread) error {
	if only := c.onlyThread.Load(); only != 0 && only != t.Ident {
		return t.Raise(programmingError, "SQLite objects created in a thread can only be used in that same thread. "+
			"The object was created in thread id %d and this is thread id %d.", only, t.Ident)
	}
	return nil
}

func raiseClosed(t *Thread) error {
	return t.Raise(programmingError, "Cannot operate on a closed database.")
}

// open returns the database, which may be closed at any time until it is locked.
func (c *connection) open(t *Thread) (*database, error) {
	d := c.db.Load()
	if d == nil {
		return nil, t.Raise(programmingError, "Base Connection.__init__ not called.")
	}
	if d.closed.Load() {
		return nil, raiseClosed(t)
	}
	return d, nil
}

// with runs body with the database open and locked, if this thread may use it.
func (c *connection) with(t *Thread, body func(d *database) error) error {
	if err := c.checkThread(t); err != nil {
		return err
	}
	return c.fromAnyThread(t, body)
}

func (c *connection) fromAnyThread(t *Thread, body func(d *database) error) error {
	d, err := c.open(t)
	if err != nil {
		return err
	}
	d.lock(t, c)
	defer d.unlock(t)
	if d.closed.Load() {
		return raiseClosed(t)
	}
	if d.waiting {
		return raiseCode(t, lib.SQLITE_BUSY, "database is locked")
	}
	return body(d)
}

// Close the connection, without committing.
//
//taipan:def connectionType.close()
func (c *connection) close(t *Thread) error {
	if err := c.checkThread(t); err != nil {
		return err
	}
	if c.db.Load() == nil {
		return t.Raise(programmingError, "Base Connection.__init__ not called.")
	}
	return c.shut(t)
}

func (c *connection) shut(t *Thread) (err error) {
	d := c.db.Load()
	if d == nil {
		return nil
	}
	d.lock(t, c)
	defer d.unlock(t)
	if !d.closed.Load() && !d.waiting && c.uses(autocommitOff) && d.inTransaction() && !t.Interp.Finalizing.Load() {
		err = d.run(t, "ROLLBACK")
	}
	d.closed.Store(true)
	return err
}

//taipan:slot connectionType.Finalize
func (c *connection) finalize(t *Thread) error {
	if d := c.db.Load(); d == nil || d.closed.Load() {
		return nil
	}
	warned := t.Warn(object.ResourceWarning, 1, "unclosed database in %s", t.ReprText(c.Value()))
	if err := c.shut(t); err != nil {
		return err
	}
	return warned
}

// Compiling SQL by calling the connection checks it, and gives an object with no other use.
//
//taipan:slot connectionType.Call
func (c *connection) call(t *Thread, args object.Args) (Value, error) {
	err := c.with(t, func(d *database) error {
		if err := t.CheckPositional("sqlite3.Connection", args, 1, 1); err != nil {
			return err
		}
		if args.At(0).Str() == nil {
			return t.Raise(object.TypeError, "argument 1 must be str, not %s", args.At(0).TypeName())
		}
		s, err := d.prepare(t, args.At(0).Str())
		if err == nil {
			d.discard(s)
		}
		return err
	})
	if err != nil {
		return Value{}, err
	}
	return object.New[object.Header](t, statementType).Value(), nil
}

// Return a new cursor.
//
//taipan:def connectionType.cursor(factory=?)
func (c *connection) cursor(t *Thread, factory Value) (Value, error) {
	if err := c.checkThread(t); err != nil {
		return Value{}, err
	}
	_, err := c.open(t)
	if err != nil {
		return Value{}, err
	}
	var cur *cursor
	if factory.IsZero() {
		cur = object.New[cursor](t, cursorType)
		cur.attach(c)
	} else {
		v, err := t.Call(factory, c.Value())
		if err != nil {
			return Value{}, err
		}
		if cur = object.As[cursor](v, cursorType); cur == nil {
			return Value{}, t.Raise(object.TypeError, "factory must return a cursor, not %s", v.TypeName())
		}
	}
	if rows := c.rowFactory.Load(); !rows.IsNone() {
		cur.rowFactory.Store(rows)
	}
	return cur.Value(), nil
}

// Execute one statement on a new cursor, and return that.
//
//taipan:def connectionType.execute(sql, parameters=?, /)
func (c *connection) execute(t *Thread, sql *object.Str, parameters Value) (*cursor, error) {
	v, err := c.cursor(t, Value{})
	if err != nil {
		return nil, err
	}
	return object.Cast[cursor](v).execute(t, sql, parameters)
}

// Execute one statement for each set of parameters on a new cursor, and return that.
//
//taipan:def connectionType.executemany(sql, parameters, /)
func (c *connection) executeMany(t *Thread, sql *object.Str, parameters Value) (*cursor, error) {
	v, err := c.cursor(t, Value{})
	if err != nil {
		return nil, err
	}
	return object.Cast[cursor](v).executeMany(t, sql, parameters)
}

// Execute several statements on a new cursor, and return that.
//
//taipan:def connectionType.executescript(sql_script, /)
func (c *connection) executeScript(t *Thread, script cText) (*cursor, error) {
	v, err := c.cursor(t, Value{})
	if err != nil {
		return nil, err
	}
	return object.Cast[cursor](v).executeScript(t, script)
}

func (c *connection) endTransaction(t *Thread, verb string) error {
	return c.with(t, func(d *database) error {
		switch {
		case c.uses(autocommitOff):
			if err := d.run(t, verb); err != nil {
				return err
			}
			return d.run(t, "BEGIN")
		case c.uses(legacyControl) && d.inTransaction():
			return d.run(t, verb)
		}
		return nil
	})
}

// Commit the open transaction, if there is one.
//
//taipan:def connectionType.commit()
func (c *connection) commit(t *Thread) error { return c.endTransaction(t, "COMMIT") }

// Roll back the open transaction, if there is one.
//
//taipan:def connectionType.rollback()
func (c *connection) rollback(t *Thread) error { return c.endTransaction(t, "ROLLBACK") }

// Return the connection.
//
//taipan:def connectionType.__enter__()
func (c *connection) enter(t *Thread) (*connection, error) {
	_, err := c.open(t)
	return c, err
}

// Commit, or roll back after an exception.
//
//taipan:def connectionType.__exit__(type, value, traceback, /)
func (c *connection) exit(t *Thread, typ, value, traceback Value) (bool, error) {
	if !typ.IsNone() || !value.IsNone() || !traceback.IsNone() {
		return false, c.rollback(t)
	}
	err := c.commit(t)
	if err != nil {
		if again := c.rollback(t); again != nil {
			err = object.Chain(again, t.AsException(err).Value())
		}
	}
	return false, err
}

// Abort the queries that are running. Any thread may call this.
//
//taipan:def connectionType.interrupt()
func (c *connection) interrupt(t *Thread) error {
	d, err := c.open(t)
	if err != nil {
		return err
	}
	d.handleLock.Lock()
	defer d.handleLock.Unlock()
	if d.handle != 0 {
		lib.Xsqlite3_interrupt(nil, d.handle)
	}
	return nil
}

// Iterate over SQL that would rebuild the database.
//
//taipan:def connectionType.iterdump(*, filter=None)
func (c *connection) iterDump(t *Thread, filter Value) (Value, error) {
	if _, err := c.open(t); err != nil {
		return Value{}, err
	}
	dump, err := t.ImportFrom("sqlite3.dump", "_iterdump")
	if err != nil {
		return Value{}, err
	}
	return t.CallKw(dump, object.NewTuple(object.NewASCII("filter")), c.Value(), filter)
}

// Set a limit, and return what it was.
//
//taipan:def connectionType.setlimit(category, limit, /)
func (c *connection) setLimit(t *Thread, category, limit int32) (old int, err error) {
	err = c.with(t, func(d *database) error {
		if old = int(lib.Xsqlite3_limit(&d.TLS, d.handle, category, limit)); old < 0 {
			return t.Raise(programmingError, "'category' is out of bounds")
		}
		return nil
	})
	return old, err
}

// Return a limit.
//
//taipan:def connectionType.getlimit(category, /)
func (c *connection) getLimit(t *Thread, category int32) (int, error) {
	return c.setLimit(t, category, -1)
}

func (c *connection) configure(t *Thread, option, setting int32) (on bool, err error) {
	err = c.with(t, func(d *database) error {
		if option < lib.SQLITE_DBCONFIG_ENABLE_FKEY || option > lib.SQLITE_DBCONFIG_TRUSTED_SCHEMA {
			return t.Raise(object.ValueError, "unknown config 'op': %d", option)
		}
		current, _, code := d.withResults(func(current, _ uintptr) int32 {
			defer d.Free(16)
			return lib.Xsqlite3_db_config(&d.TLS, d.handle, option, libc.VaList(d.Alloc(16), setting, current))
		})
		on = current != 0
		return d.check(t, code)
	})
	return on, err
}

// Switch an option on or off.
//
//taipan:def connectionType.setconfig(op, enable=True, /)
func (c *connection) setConfig(t *Thread, option int32, enable bool) error {
	on, err := c.configure(t, option, libc.Bool32(enable))
	if err == nil && on != enable {
		return t.Raise(operationalError, "Unable to set config")
	}
	return err
}

// Report whether an option is on.
//
//taipan:def connectionType.getconfig(op, /)
func (c *connection) getConfig(t *Thread, option int32) (bool, error) {
	return c.configure(t, option, -1)
}

// Return the bytes that the database would have as a file.
//
//taipan:def connectionType.serialize(*, name='main')
func (c *connection) serialize(t *Thread, name cText) (image Value, err error) {
	err = c.with(t, func(d *database) error {
		schema := d.cString(string(name))
		defer d.free(schema)
		var data, size uintptr
		t.Blocking(func() {
			size, _, _ = d.withResults(func(size, _ uintptr) int32 {
				data = lib.Xsqlite3_serialize(&d.TLS, d.handle, schema, size, 0)
				return lib.SQLITE_OK
			})
		})
		defer lib.Xsqlite3_free(&d.TLS, data)
		if data == 0 {
			return t.Raise(operationalError, "unable to serialize '%s'", name)
		}
		if size > object.MaxLength {
			return t.NoMemory()
		}
		image = object.NewBytes(view(data, int(size)))
		return nil
	})
	return image, err
}

// Replace the database with one in memory, made from what serialize returned.
//
//taipan:def connectionType.deserialize(data, /, *, name='main')
func (c *connection) deserialize(t *Thread, image []byte, name cText) error {
	return c.with(t, func(d *database) error {
		// SQLite would free the pages under a statement or blob that is reading them.
		if len(d.lent)+len(d.blobs) > 0 {
			reclaimAbandoned(t, []*database{d})
		}
		if len(d.lent)+len(d.blobs) > 0 || d.depth > 1 {
			return raiseCode(t, lib.SQLITE_BUSY, "database is locked")
		}
		data := lib.Xsqlite3_malloc64(&d.TLS, uint64(max(len(image), 1)))
		if data == 0 {
			return t.NoMemory()
		}
		size := int64(copy(view(data, len(image)), image))
		schema := d.cString(string(name))
		defer d.free(schema)
		return d.check(t, lib.Xsqlite3_deserialize(&d.TLS, d.handle, schema, data, size, size, lib.SQLITE_DESERIALIZE_FREEONCLOSE|lib.SQLITE_DESERIALIZE_RESIZEABLE))
	})
}

// Copy the database into another connection's, a number of pages at a time.
//
//taipan:def connectionType.backup(target, *, pages=-1, progress=None, name='main', sleep=0.25)
func (c *connection) backup(t *Thread, target Value, pages int32, progress Value, name cText, sleep float64) error {
	other := object.As[connection](target, connectionType)
	if other == nil {
		return t.Raise(object.TypeError, "backup() argument 'target' must be sqlite3.Connection, not %s", target.TypeName())
	}
	if pages == 0 {
		pages = -1
	}
	return c.with(t, func(from *database) error {
		return other.fromAnyThread(t, func(to *database) error {
			if to == from {
				return t.Raise(object.ValueError, "target cannot be the same connection instance")
			}
			if !progress.IsNone() && !progress.IsCallable() {
				return t.Raise(object.TypeError, "progress argument must be a callable")
			}
			return copyDatabase(t, from, to, string(name), pages, progress, time.Duration(sleep*float64(time.Second)))
		})
	})
}

func copyDatabase(t *Thread, from, to *database, name string, pages int32, progress Value, pause time.Duration) (err error) {
	tls, source, destination := &from.TLS, from.cString(name), from.cString("main")
	defer from.free(source)
	defer from.free(destination)
	job := lib.Xsqlite3_backup_init(tls, to.handle, destination, from.handle, source)
	if job == 0 {
		return to.raise(t)
	}
	to.waiting = true // SQLite forbids any use of the destination until the copy ends
	for more := true; more && err == nil; {
		var code int32
		t.Blocking(func() { code = lib.Xsqlite3_backup_step(tls, job, pages) })
		if err, from.pending = from.pending, nil; err == nil && !progress.IsNone() {
			_, err = t.Call(progress, object.NewInt(int(code)), object.NewInt(int(lib.Xsqlite3_backup_remaining(tls, job))), object.NewInt(int(lib.Xsqlite3_backup_pagecount(tls, job))))
		}
		busy := code == lib.SQLITE_BUSY || code == lib.SQLITE_LOCKED
		if more = busy || code == lib.SQLITE_OK; busy && err == nil {
			t.Blocking(func() { time.Sleep(pause) })
			err = t.Poll()
		}
	}
	to.waiting = false
	if code := lib.Xsqlite3_backup_finish(tls, job); err == nil {
		err = to.check(t, code)
	}
	return err
}

//taipan:get connectionType.isolation_level
func (c *connection) getIsolationLevel(t *Thread) (Value, error) {
	_, err := c.open(t)
	return c.isolationLevel.Load(), err
}

//taipan:set connectionType.isolation_level
func (c *connection) setIsolationLevel(t *Thread, v Value) error {
	if v.IsZero() {
		return t.Raise(object.AttributeError, "cannot delete attribute")
	}
	level, err := toIsolationLevel(t, v)
	if err != nil {
		return err
	}
	if c.isolationLevel.Store(level); level.IsNone() {
		return c.commit(t)
	}
	return nil
}

//taipan:get connectionType.total_changes
func (c *connection) totalChanges(t *Thread) (n int64, err error) {
	err = c.fromAnyThread(t, func(d *database) error {
		n = lib.Xsqlite3_total_changes64(&d.TLS, d.handle)
		return nil
	})
	return n, err
}

//taipan:get connectionType.in_transaction
func (c *connection) inTransaction(t *Thread) (open bool, err error) {
	err = c.fromAnyThread(t, func(d *database) error {
		open = d.inTransaction()
		return nil
	})
	return open, err
}

//taipan:get connectionType.autocommit
func (c *connection) getAutocommit(t *Thread) (Value, error) {
	if err := c.with(t, func(*database) error { return nil }); err != nil || c.uses(legacyControl) {
		return object.NewInt(int(legacyControl)), err
	}
	return object.NewBool(c.uses(autocommitOn)), nil
}

//taipan:set connectionType.autocommit
func (c *connection) setAutocommit(t *Thread, v Value) error {
	if v.IsZero() {
		return t.Raise(object.AttributeError, "cannot delete autocommit attribute")
	}
	var control transactionControl
	if err := control.Convert(t, v, object.Param{}); err != nil {
		return err
	}
	return c.with(t, func(d *database) error {
		switch c.control.Store(int32(control)); {
		case control == autocommitOn && d.inTransaction():
			return d.run(t, "COMMIT")
		case control == autocommitOff && !d.inTransaction():
			return d.run(t, "BEGIN")
		}
		return nil
	})
}

func setFactory(t *Thread, field *Value, name string, v Value) error {
	if v.IsZero() {
		return t.Raise(object.AttributeError, "cannot delete %s attribute", name)
	}
	field.Store(v)
	return nil
}

//taipan:get connectionType.row_factory
func (c *connection) getRowFactory() Value { return c.rowFactory.Load() }

//taipan:set connectionType.row_factory
func (c *connection) setRowFactory(t *Thread, v Value) error {
	return setFactory(t, &c.rowFactory, "row_factory", v)
}

//taipan:get connectionType.text_factory
func (c *connection) getTextFactory() Value { return c.textFactory.Load() }

//taipan:set connectionType.text_factory
func (c *connection) setTextFactory(t *Thread, v Value) error {
	return setFactory(t, &c.textFactory, "text_factory", v)
}
