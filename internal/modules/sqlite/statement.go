package sqlite

import (
	"container/list"
	"slices"
	"strings"
	"weak"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// statement is compiled SQL, which is idle in the cache or lent to one cursor.
type statement struct {
	sql      string
	handle   uintptr // zero for SQL that does nothing, and once discarded
	modifies bool    // it is an INSERT, UPDATE, DELETE or REPLACE
	place    *list.Element

	// While it is lent, one of these refers to the loan. Weak pointers are dear, so the second is made
	// only when there is reason to ask whether the cursor still exists.
	loan     *loan
	weakLoan weak.Pointer[loan]
	isLent   bool

	description Value // zero until it is needed
	describedAt int32 // how many times SQLite had recompiled the statement by then
}

// loan is a cursor's hold on a statement.
type loan struct{ *statement }

func (d *database) compile(t *Thread, text uintptr) (handle, tail uintptr, err error) {
	var code int32
	t.Blocking(func() {
		handle, tail, code = d.withResults(func(handle, tail uintptr) int32 {
			return lib.Xsqlite3_prepare_v2(&d.TLS, d.handle, text, -1, handle, tail)
		})
	})
	return handle, tail, d.check(t, code)
}

// skipBlanks drops the white space and comments that start sql.
func skipBlanks(sql string) string {
	for {
		switch sql = strings.TrimLeft(sql, " \t\f\n\r"); {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			return sql
		}
	}
}

func (d *database) prepare(t *Thread, source *object.Str) (*statement, error) {
	sql, err := utf8Of(t, source)
	switch {
	case err != nil:
		return nil, err
	case len(sql) > d.limit(lib.SQLITE_LIMIT_SQL_LENGTH):
		return nil, t.Raise(dataError, "query string is too large")
	case strings.IndexByte(sql, 0) >= 0:
		return nil, t.Raise(programmingError, "the query contains a null character")
	}
	text := d.cString(sql)
	defer d.free(text)
	handle, tail, err := d.compile(t, text)
	if err != nil {
		return nil, err
	}
	if skipBlanks(sql[tail-text:]) != "" {
		lib.Xsqlite3_finalize(&d.TLS, handle)
		return nil, t.Raise(programmingError, "You can only execute one statement at a time.")
	}
	start := skipBlanks(sql)
	modifies := slices.ContainsFunc([]string{"insert", "update", "delete", "replace"}, func(verb string) bool {
		return len(start) >= len(verb) && strings.EqualFold(start[:len(verb)], verb)
	})
	return &statement{sql: sql, handle: handle, modifies: modifies}, nil
}

// borrow returns a statement for one cursor to use until takeBack.
func (d *database) borrow(t *Thread, sql *object.Str) (_ *loan, err error) {
	if len(d.lent) > d.sweepAbove {
		d.sweep(t)
		d.sweepAbove = 2*len(d.lent) + 32
	}
	// An abandoned query would keep the connection reading an old snapshot. Each look is dear, so while
	// a live query does that, they come ever more rarely.
	if len(d.lent) == 0 {
		d.staleStarts = 0
	} else if d.depth == 1 && !d.inTransaction() && d.snapshotIsStale() {
		if d.staleStarts++; d.staleStarts&(d.staleStarts-1) == 0 {
			reclaimAbandoned(t, []*database{d})
		}
		if len(d.lent) == 0 {
			d.staleStarts = 0
		}
	}
	s := d.cache[sql.String()]
	if s != nil && !s.isLent {
		d.recent.MoveToFront(s.place)
	} else {
		if s, err = d.prepare(t, sql); err != nil {
			return nil, err
		}
		d.remember(s)
	}
	s.isLent, s.loan = true, &loan{s}
	d.lent = append(d.lent, s)
	return s.loan, nil
}

// remember caches s in place of one with the same SQL, or of the least recently used.
func (d *database) remember(s *statement) {
	if d.cacheSize <= 0 {
		return
	}
	old := d.cache[s.sql]
	if old == nil && len(d.cache) >= d.cacheSize {
		old = d.recent.Back().Value.(*statement)
	}
	if old != nil {
		d.recent.Remove(old.place)
		delete(d.cache, old.sql)
		if old.place = nil; !old.isLent {
			d.discard(old)
		}
	}
	d.cache[s.sql], s.place = s, d.recent.PushFront(s)
}

func (d *database) discard(s *statement) {
	lib.Xsqlite3_finalize(&d.TLS, s.handle)
	s.handle = 0
}

// takeBack ends a loan. Resetting a statement may commit it, and so may fail.
func (d *database) takeBack(t *Thread, s *statement) (code int32) {
	i := len(d.lent) - 1
	for d.lent[i] != s {
		i--
	}
	d.lent = slices.Delete(d.lent, i, i+1)
	code = d.reset(t, s.handle)
	s.isLent, s.loan, s.weakLoan = false, nil, weak.Pointer[loan]{}
	if s.place == nil {
		d.discard(s)
	}
	return code
}

func (d *database) reset(t *Thread, handle uintptr) (code int32) {
	t.Blocking(func() { code = lib.Xsqlite3_reset(&d.TLS, handle) })
	return code
}

// sweep takes back the statements whose cursors have been collected, and lets go of the other cursors' loans.
func (d *database) sweep(t *Thread) {
	if d.waiting || d.handle == 0 {
		return
	}
	for _, s := range slices.Clone(d.lent) {
		if s.loan != nil {
			s.loan, s.weakLoan = nil, weak.Make(s.loan)
		} else if i := slices.Index(d.lent, s); s.weakLoan.Value() == nil && i >= 0 {
			d.takeBack(t, s)
		}
	}
}

func (d *database) step(t *Thread, handle uintptr) (code int32) {
	if handle == 0 {
		return lib.SQLITE_DONE
	}
	t.Blocking(func() { code = lib.Xsqlite3_step(&d.TLS, handle) })
	return code
}

// firstStep starts a statement. If an unfinished one is in its way, it looks for abandoned cursors
// and tries again. SQLite refuses in these ways before it has changed anything.
func (d *database) firstStep(t *Thread, handle uintptr) int32 {
	code := d.step(t, handle)
	if code == lib.SQLITE_LOCKED || (code == lib.SQLITE_BUSY || code == lib.SQLITE_ERROR) && strings.HasSuffix(d.message(), "SQL statements in progress") {
		d.reset(t, handle)
		reclaimAbandoned(t, append(d.others(t), d))
		code = d.step(t, handle)
	}
	return code
}

// bindAll gives a statement its parameters from a sequence or a dict.
func (d *database) bindAll(t *Thread, s *statement, parameters Value) error {
	needed := int(lib.Xsqlite3_bind_parameter_count(&d.TLS, s.handle))
	named := parameters.Dict() != nil
	if !named {
		if !parameters.IsSequence() {
			return t.Raise(programmingError, "parameters are of unsupported type")
		}
		given, err := t.Len(parameters)
		if err != nil {
			return err
		}
		if given != needed {
			return t.Raise(programmingError, "Incorrect number of bindings supplied. The current statement uses %d, and there are %d supplied.", needed, given)
		}
	}
	for i := 1; i <= needed; i++ {
		name := libc.GoString(lib.Xsqlite3_bind_parameter_name(&d.TLS, s.handle, int32(i)))
		var v Value
		var err error
		switch {
		case named && name == "":
			return t.Raise(programmingError, "Binding %d has no name, but you supplied a dictionary (which has only names).", i)
		case named:
			if v, err = t.GetItem(parameters, object.NewStr(name[1:])); object.IsError(err, object.LookupError) {
				return t.Raise(programmingError, "You did not supply a value for binding parameter :%s.", name[1:])
			}
		case name != "" && name[0] != '?':
			return t.Raise(programmingError, "Binding %d ('%s') is a named parameter, but you supplied a sequence which requires nameless (qmark) placeholders.", i, name)
		default:
			v, err = t.GetItem(parameters, object.NewInt(i-1))
		}
		if err == nil {
			err = d.bind(t, s.handle, int32(i), v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *database) bind(t *Thread, handle uintptr, i int32, v Value) (err error) {
	if !isBasic(v.Type().Value()) || object.State[moduleState](t).basicAdapted.Load() {
		if v, err = adapt(t, v, Value{}, v); err != nil {
			return err
		}
	}
	x, err := toDatum(t, v)
	if err != nil {
		return err
	}
	var code int32
	switch x.kind {
	case lib.SQLITE_NULL:
		code = lib.Xsqlite3_bind_null(&d.TLS, handle, i)
	case lib.SQLITE_INTEGER:
		code = lib.Xsqlite3_bind_int64(&d.TLS, handle, i, x.integer)
	case lib.SQLITE_FLOAT:
		code = lib.Xsqlite3_bind_double(&d.TLS, handle, i, x.real)
	case lib.SQLITE_TEXT:
		code = lend(x.data, func(p uintptr) int32 {
			return lib.Xsqlite3_bind_text64(&d.TLS, handle, i, p, uint64(len(x.data)), transient, lib.SQLITE_UTF8)
		})
	case lib.SQLITE_BLOB:
		code = lend(x.data, func(p uintptr) int32 {
			return lib.Xsqlite3_bind_blob64(&d.TLS, handle, i, p, uint64(len(x.data)), transient)
		})
	default:
		return t.Raise(programmingError, "Error binding parameter %d: type '%s' is not supported", i, v.TypeName())
	}
	return d.check(t, code)
}

// datum is a value on its way to SQLite. Its kind is zero if SQLite has no such type.
type datum struct {
	kind    int32
	integer int64
	real    float64
	data    []byte
}

func toDatum(t *Thread, v Value) (datum, error) {
	if x, ok := v.Float64(); ok {
		return datum{kind: lib.SQLITE_FLOAT, real: x}, nil
	}
	switch {
	case v.IsNone():
		return datum{kind: lib.SQLITE_NULL}, nil
	case v.IsInt():
		n, ok := v.Int64()
		if !ok {
			return datum{}, t.Raise(object.OverflowError, "Python int too large to convert to SQLite INTEGER")
		}
		return datum{kind: lib.SQLITE_INTEGER, integer: n}, nil
	case v.Str() != nil:
		text, err := utf8Of(t, v.Str())
		return datum{kind: lib.SQLITE_TEXT, data: object.ViewBytes(text)}, err
	case v.Type().Buffer != nil:
		data, err := t.ReadBytes(v)
		return datum{kind: lib.SQLITE_BLOB, data: data}, err
	}
	return datum{}, nil
}

// decodeText copies SQLite's text to a str.
func decodeText(t *Thread, data []byte) (Value, error) {
	return builtins.DecodeUTF8(t, string(data), "strict")
}

func (d *database) columnName(s *statement, i int32) string {
	return libc.GoString(lib.Xsqlite3_column_name(&d.TLS, s.handle, i))
}

// describe returns a cursor's description of the statement's columns.
func (d *database) describe(s *statement, detectTypes int32) Value {
	count := lib.Xsqlite3_column_count(&d.TLS, s.handle)
	if count == 0 {
		return object.None
	}
	compilations := lib.Xsqlite3_stmt_status(&d.TLS, s.handle, lib.SQLITE_STMTSTATUS_REPREPARE, 0)
	if s.description.IsZero() || s.describedAt != compilations {
		columns, none := object.AllocTuple(int(count)), object.None
		for i := range count {
			name := d.columnName(s, i)
			if before, _, typed := strings.Cut(name, "["); typed && detectTypes&parseColumnNames != 0 {
				name = strings.TrimSuffix(before, " ")
			}
			columns.Items()[i] = object.NewTuple(oscall.Decode(name), none, none, none, none, none, none).Value()
		}
		s.description, s.describedAt = columns.Value(), compilations
	}
	return s.description
}

// converters returns each column's converter, or zero where it has none.
func (d *database) converters(t *Thread, s *statement, detectTypes int32) (found []Value, err error) {
	for i := range lib.Xsqlite3_column_count(&d.TLS, s.handle) {
		var converter Value
		if name, _, closed := strings.Cut(d.columnName(s, i), "]"); closed && detectTypes&parseColumnNames != 0 {
			if open := strings.LastIndexByte(name, '['); open >= 0 {
				converter, err = converterNamed(t, name[open+1:])
			}
		}
		if declared := lib.Xsqlite3_column_decltype(&d.TLS, s.handle, i); declared != 0 && err == nil && converter.IsZero() && detectTypes&parseDeclaredTypes != 0 {
			name := libc.GoString(declared)
			converter, err = converterNamed(t, name[:strings.IndexAny(name+" ", " (")])
		}
		if err != nil {
			return nil, err
		}
		found = append(found, converter)
	}
	return found, nil
}
