package sqlite

import (
	"github.com/taipan-py/taipan/internal/object"
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// callbacks holds the Python objects that SQLite knows by number: functions, classes, collations and
// the instances of running aggregates. It is guarded by the lock of db.
type callbacks struct {
	db                          *database
	byID                        map[uintptr]Value
	lastID                      uintptr
	authorizer, progress, trace Value
}

func (k *callbacks) add(v Value) uintptr {
	k.lastID++
	k.byID[k.lastID] = v
	return k.lastID
}

// callbacks returns nil if the database is locked on behalf of no connection, or of one that has
// since been opened anew.
func (d *database) callbacks() *callbacks {
	if d.user != nil {
		if k := d.user.callbacks.Load(); k.db == d {
			return k
		}
	}
	return nil
}

// withCallbacks is connection.with for registering one.
func (c *connection) withCallbacks(t *Thread, body func(d *database, k *callbacks) error) error {
	return c.with(t, func(d *database) error {
		k := d.callbacks()
		if k == nil {
			return raiseClosed(t)
		}
		return body(d, k)
	})
}

var errNoCallbacks = &object.Exception{}

// callBack runs Python code for SQLite. body returns the object that it called, for a report of its failure.
func callBack(tls *libc.TLS, body func(t *Thread, k *callbacks) (Value, error)) (err error) {
	d := databaseOf(tls)
	t, k := d.holder.Load(), d.callbacks()
	if k == nil {
		return errNoCallbacks
	}
	t.Unblocked(func() {
		var callee Value
		if err = t.Enter(" in an SQLite callback"); err == nil {
			err = t.Protect(func() (err error) {
				callee, err = body(t, k)
				return err
			})
			t.Leave()
		}
		if err != nil && object.State[moduleState](t).callbackTracebacks.Load() {
			object.Hooks.Unraisable(t, err, "Exception ignored on sqlite3 callback "+t.ReprText(callee.OrNone()), Value{})
		}
	})
	return err
}

// fail makes an SQL function's call fail, if err is not nil.
func fail(tls *libc.TLS, context uintptr, err error, message string) {
	switch {
	case err == nil:
	case err != errNoCallbacks && object.IsError(err, object.MemoryError):
		lib.Xsqlite3_result_error_nomem(tls, context)
	case err != errNoCallbacks && object.IsError(err, object.OverflowError):
		lib.Xsqlite3_result_error_toobig(tls, context)
	default:
		d := databaseOf(tls)
		text := d.cString(message)
		defer d.free(text)
		lib.Xsqlite3_result_error(tls, context, text, -1)
	}
}

// callWithValues calls callee with an SQL function's arguments.
func callWithValues(t *Thread, tls *libc.TLS, callee Value, count int32, values uintptr) (_ Value, err error) {
	var few [4]Value
	args := few[:0]
	for i := range uintptr(count) {
		v, value := object.None, *at[uintptr](values + 8*i)
		switch lib.Xsqlite3_value_type(tls, value) {
		case lib.SQLITE_INTEGER:
			v = object.NewInt64(lib.Xsqlite3_value_int64(tls, value))
		case lib.SQLITE_FLOAT:
			v = object.NewFloat(lib.Xsqlite3_value_double(tls, value))
		case lib.SQLITE_TEXT:
			if v, err = decodeText(t, view(lib.Xsqlite3_value_text(tls, value), int(lib.Xsqlite3_value_bytes(tls, value)))); err != nil {
				return Value{}, err
			}
		case lib.SQLITE_BLOB:
			v = object.NewBytes(view(lib.Xsqlite3_value_blob(tls, value), int(lib.Xsqlite3_value_bytes(tls, value))))
		}
		args = append(args, v)
	}
	return t.Call(callee, args...)
}

func setResult(t *Thread, tls *libc.TLS, context uintptr, v Value) error {
	x, err := toDatum(t, v)
	if err != nil {
		return err
	}
	switch x.kind {
	case lib.SQLITE_NULL:
		lib.Xsqlite3_result_null(tls, context)
	case lib.SQLITE_INTEGER:
		lib.Xsqlite3_result_int64(tls, context, x.integer)
	case lib.SQLITE_FLOAT:
		lib.Xsqlite3_result_double(tls, context, x.real)
	case lib.SQLITE_TEXT, lib.SQLITE_BLOB:
		lend(x.data, func(p uintptr) int32 {
			if x.kind == lib.SQLITE_TEXT {
				lib.Xsqlite3_result_text64(tls, context, p, uint64(len(x.data)), transient, lib.SQLITE_UTF8)
			} else {
				lib.Xsqlite3_result_blob64(tls, context, p, uint64(len(x.data)), transient)
			}
			return lib.SQLITE_OK
		})
	default:
		return t.Raise(programmingError, "User-defined functions cannot return '%s' values to SQLite", v.TypeName())
	}
	return nil
}

func onFunction(tls *libc.TLS, context uintptr, count int32, values uintptr) {
	fail(tls, context, callBack(tls, func(t *Thread, k *callbacks) (Value, error) {
		callee := k.byID[lib.Xsqlite3_user_data(tls, context)]
		result, err := callWithValues(t, tls, callee, count, values)
		if err == nil {
			err = setResult(t, tls, context, result)
		}
		return callee, err
	}), "user-defined function raised exception")
}

var (
	nameStep, nameInverse   = object.Intern("step"), object.Intern("inverse")
	nameValue, nameFinalize = object.Intern("value"), object.Intern("finalize")
)

// onAggregate calls a method of an aggregate's instance, which the first row makes.
func onAggregate(tls *libc.TLS, context uintptr, name *object.Str, count int32, values uintptr) {
	var size int32
	if name != nameFinalize {
		size = 8
	}
	memory := lib.Xsqlite3_aggregate_context(tls, context, size)
	if memory == 0 || name == nameFinalize && *at[uintptr](memory) == 0 {
		return
	}
	id, failed, problem := at[uintptr](memory), name.String(), "raised error"
	err := callBack(tls, func(t *Thread, k *callbacks) (Value, error) {
		class := k.byID[lib.Xsqlite3_user_data(tls, context)]
		if *id == 0 {
			instance, err := t.Call(class)
			if err != nil {
				failed = "__init__"
				return class, err
			}
			*id = k.add(instance)
		}
		instance := k.byID[*id]
		if name == nameFinalize {
			delete(k.byID, *id)
		}
		method, err := t.GetAttr(instance, name)
		if err != nil {
			problem = "not defined"
			return class, err
		}
		result, err := callWithValues(t, tls, method, count, values)
		if err == nil && (name == nameFinalize || name == nameValue) {
			if err = setResult(t, tls, context, result); err != nil && name == nameValue {
				failed = ""
			}
		}
		return class, err
	})
	if failed == "" {
		fail(tls, context, err, "unable to set result from user-defined aggregate's 'value' method")
	} else if err != nil {
		fail(tls, context, err, "user-defined aggregate's '"+failed+"' method "+problem)
	}
}

func onStep(tls *libc.TLS, context uintptr, count int32, values uintptr) {
	onAggregate(tls, context, nameStep, count, values)
}

func onInverse(tls *libc.TLS, context uintptr, count int32, values uintptr) {
	onAggregate(tls, context, nameInverse, count, values)
}

func onValue(tls *libc.TLS, context uintptr)    { onAggregate(tls, context, nameValue, 0, 0) }
func onFinalize(tls *libc.TLS, context uintptr) { onAggregate(tls, context, nameFinalize, 0, 0) }

func onDestroy(tls *libc.TLS, id uintptr) {
	if k := databaseOf(tls).callbacks(); k != nil {
		delete(k.byID, id)
	}
}

// define registers an SQL function through create, which is given its name and its number.
func (c *connection) define(t *Thread, name cText, parameter string, count int32, callee Value, create func(d *database, name, id uintptr) int32) error {
	return c.withCallbacks(t, func(d *database, k *callbacks) error {
		if most := d.limit(lib.SQLITE_LIMIT_FUNCTION_ARG); count < -1 || int(count) > most {
			return t.Raise(programmingError, "'%s' must be between -1 and %d, not %d", parameter, most, count)
		}
		text := d.cString(string(name))
		defer d.free(text)
		code := create(d, text, k.add(callee))
		if code == lib.SQLITE_BUSY {
			reclaimAbandoned(t, []*database{d})
			code = create(d, text, k.add(callee))
		}
		if code != lib.SQLITE_OK {
			return t.Raise(operationalError, "Error creating function")
		}
		return nil
	})
}

// Define an SQL function.
//
//taipan:def connectionType.create_function(name, narg, func, *, deterministic=False)
func (c *connection) createFunction(t *Thread, name cText, count int32, callee Value, deterministic bool) error {
	flags := lib.SQLITE_UTF8 | libc.Bool32(deterministic)*lib.SQLITE_DETERMINISTIC
	return c.define(t, name, "narg", count, callee, func(d *database, name, id uintptr) int32 {
		return lib.Xsqlite3_create_function_v2(&d.TLS, d.handle, name, count, flags, id, function(onFunction), 0, 0, function(onDestroy))
	})
}

// Define an SQL aggregate by a class with step and finalize methods.
//
//taipan:def connectionType.create_aggregate(name, n_arg, aggregate_class)
func (c *connection) createAggregate(t *Thread, name cText, count int32, class Value) error {
	return c.define(t, name, "n_arg", count, class, func(d *database, name, id uintptr) int32 {
		return lib.Xsqlite3_create_function_v2(&d.TLS, d.handle, name, count, lib.SQLITE_UTF8, id, 0, function(onStep), function(onFinalize), function(onDestroy))
	})
}

// Define a window function by a class with step, inverse, value and finalize methods. None removes it.
//
//taipan:def connectionType.create_window_function(name, num_params, aggregate_class, /)
func (c *connection) createWindowFunction(t *Thread, name cText, count int32, class Value) error {
	return c.define(t, name, "num_params", count, class, func(d *database, name, id uintptr) int32 {
		return lib.Xsqlite3_create_window_function(&d.TLS, d.handle, name, count, lib.SQLITE_UTF8, id,
			unlessNone(class, onStep), unlessNone(class, onFinalize), unlessNone(class, onValue), unlessNone(class, onInverse), function(onDestroy))
	})
}

// unlessNone returns a C function pointer, which is null if the Python callback is None.
func unlessNone[F any](callback Value, f F) uintptr {
	if callback.IsNone() {
		return 0
	}
	return function(f)
}

// A comparison that fails counts as equal, since SQLite gives it no way to fail.
func onCollate(tls *libc.TLS, id uintptr, leftSize int32, left uintptr, rightSize int32, right uintptr) (order int32) {
	_ = callBack(tls, func(t *Thread, k *callbacks) (Value, error) {
		callee := k.byID[id].OrNone()
		a, err := decodeText(t, view(left, int(leftSize)))
		if err != nil {
			return callee, err
		}
		b, err := decodeText(t, view(right, int(rightSize)))
		if err != nil {
			return callee, err
		}
		result, err := t.Call(callee, a, b)
		if err == nil {
			if result, err = t.Index(result); err == nil {
				order = int32(result.IntSign())
			}
		}
		return callee, err
	})
	return order
}

// Define a collation by a function that compares two strings. None removes it.
//
//taipan:def connectionType.create_collation(name, callback, /)
func (c *connection) createCollation(t *Thread, name cText, callee Value) error {
	return c.withCallbacks(t, func(d *database, k *callbacks) error {
		if !callee.IsNone() && !callee.IsCallable() {
			return t.Raise(object.TypeError, "parameter must be callable")
		}
		text, id := d.cString(string(name)), k.add(callee)
		defer d.free(text)
		code := lib.Xsqlite3_create_collation_v2(&d.TLS, d.handle, text, lib.SQLITE_UTF8, id, unlessNone(callee, onCollate), function(onDestroy))
		if code != lib.SQLITE_OK {
			delete(k.byID, id)
		}
		return d.check(t, code)
	})
}

func onAuthorize(tls *libc.TLS, _ uintptr, action int32, first, second, schema, trigger uintptr) int32 {
	verdict := int32(lib.SQLITE_DENY)
	_ = callBack(tls, func(t *Thread, k *callbacks) (_ Value, err error) {
		args := [...]Value{object.NewInt(int(action)), object.None, object.None, object.None, object.None}
		for i, text := range [...]uintptr{first, second, schema, trigger} {
			if text != 0 {
				if args[i+1], err = decodeText(t, []byte(libc.GoString(text))); err != nil {
					return k.authorizer, err
				}
			}
		}
		result, err := t.Call(k.authorizer, args[:]...)
		if err == nil && result.IsInt() {
			var n int32
			if n, err = t.AsInt32(result); err == nil {
				verdict = n
			}
		}
		return k.authorizer, err
	})
	return verdict
}

// Set a function that allows or denies each action of a statement as it is compiled.
//
//taipan:def connectionType.set_authorizer(authorizer_callback)
func (c *connection) setAuthorizer(t *Thread, callee Value) error {
	return c.withCallbacks(t, func(d *database, k *callbacks) error {
		k.authorizer = callee
		return d.check(t, lib.Xsqlite3_set_authorizer(&d.TLS, d.handle, unlessNone(callee, onAuthorize), 0))
	})
}

func onProgress(tls *libc.TLS, _ uintptr) int32 {
	var abort bool
	err := callBack(tls, func(t *Thread, k *callbacks) (Value, error) {
		result, err := t.Call(k.progress)
		if err == nil {
			abort, err = t.Truth(result)
		}
		return k.progress, err
	})
	return libc.Bool32(abort || err != nil)
}

// Set a function to call every n of SQLite's instructions. A true result aborts the query.
//
//taipan:def connectionType.set_progress_handler(progress_handler, n)
func (c *connection) setProgressHandler(t *Thread, callee Value, n int32) error {
	return c.withCallbacks(t, func(d *database, k *callbacks) error {
		k.progress = callee
		lib.Xsqlite3_progress_handler(&d.TLS, d.handle, n, unlessNone(callee, onProgress), 0)
		return nil
	})
}

func onTrace(tls *libc.TLS, _ uint32, _, statement, source uintptr) int32 {
	_ = callBack(tls, func(t *Thread, k *callbacks) (_ Value, tooLong error) {
		if expanded := lib.Xsqlite3_expanded_sql(tls, statement); expanded != 0 {
			defer lib.Xsqlite3_free(tls, expanded)
			source = expanded
		} else {
			tooLong = t.Raise(dataError, "Expanded SQL string exceeds the maximum string length")
		}
		sql, err := decodeText(t, []byte(libc.GoString(source)))
		if err == nil {
			_, err = t.Call(k.trace, sql)
		}
		if err == nil {
			err = tooLong
		}
		return k.trace, err
	})
	return 0
}

// Set a function that is given the text of each statement that runs.
//
//taipan:def connectionType.set_trace_callback(trace_callback)
func (c *connection) setTraceCallback(t *Thread, callee Value) error {
	return c.withCallbacks(t, func(d *database, k *callbacks) error {
		k.trace = callee
		return d.check(t, lib.Xsqlite3_trace_v2(&d.TLS, d.handle, lib.SQLITE_TRACE_STMT, unlessNone(callee, onTrace), 0))
	})
}
