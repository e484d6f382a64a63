package sqlite

import (
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var rowType = object.NewType(object.TypeSpec{Name: "sqlite3.Row", Flags: object.Subclassable, Doc: "A row whose values can be had by position or by column name."})

type row struct {
	object.Header
	values      *object.Tuple
	description Value
}

func makeRow(t *Thread, cls *object.Type, cur *cursor, values *object.Tuple) *row {
	r := object.New[row](t, cls)
	r.values, r.description = values, cur.description.Load().OrNone()
	return r
}

//taipan:new rowType(cursor, data, /)
func newRow(t *Thread, cls *object.Type, source Value, values *object.Tuple) (*row, error) {
	cur := object.As[cursor](source, cursorType)
	if cur == nil {
		return nil, t.Raise(object.TypeError, "Row() argument 1 must be sqlite3.Cursor, not %s", source.TypeName())
	}
	return makeRow(t, cls, cur, values), nil
}

func (r *row) columns() []Value {
	if r.description.IsNone() {
		return nil
	}
	return r.description.Tuple().Items()
}

// Return a list of the columns' names.
//
//taipan:def rowType.keys()
func (r *row) keys(t *Thread) *object.List {
	names := object.NewList(t)
	for _, column := range r.columns() {
		names.Append(t, column.Tuple().Items()[0])
	}
	return names
}

//taipan:slot rowType.GetItem
func (r *row) item(t *Thread, key Value) (Value, error) {
	if key.HasIndex() || key.Slice() != nil {
		return t.GetItem(r.values.Value(), key)
	}
	wanted := key.Str()
	if wanted == nil {
		return Value{}, t.Raise(object.IndexError, "Index must be int or string")
	}
	for i, column := range r.columns() {
		name := column.Tuple().Items()[0].Str()
		if name.String() == wanted.String() || name.IsASCII() && wanted.IsASCII() && strings.EqualFold(name.String(), wanted.String()) {
			return t.GetItem(r.values.Value(), object.NewInt(i))
		}
	}
	if r.description.IsNone() {
		return Value{}, t.Raise(object.IndexError, "No item with key %s", t.ReprText(key))
	}
	return Value{}, t.Raise(object.IndexError, "No item with that key")
}

//taipan:slot rowType.Len
func (r *row) length() int { return r.values.Len() }

//taipan:slot rowType.Iter
func (r *row) iter(t *Thread) (Value, error) { return t.Iter(r.values.Value()) }

//taipan:slot rowType.Hash
func (r *row) hash(t *Thread) (int64, error) {
	return t.HashTuple([]Value{r.description, r.values.Value()})
}

//taipan:slot rowType.Compare
func (r *row) compare(t *Thread, v Value, op bytecode.CompareOp) (Value, error) {
	other := object.As[row](v, rowType)
	if other == nil || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	return t.Compare(op, object.NewPair(r.description, r.values.Value()), object.NewPair(other.description, other.values.Value()))
}
