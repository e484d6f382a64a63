package csv

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var (
	writerType = object.NewType(object.TypeSpec{Name: "_csv.writer", Doc: "An object that writes records to a CSV file."})

	nameWrite = object.Intern("write")
)

type writer struct {
	object.Header
	dialect *dialect
	write   Value
	notable [256]bool
}

// Return an object that writes records to a file.
//
//taipan:def module.writer(fileobj, dialect='excel', /, **fmtparams)
func newWriter(t *Thread, args object.Args) (w *writer, err error) {
	w = object.New[writer](t, writerType)
	if w.dialect, err = dialectFrom(t, "writer", args); err != nil {
		return nil, err
	}
	w.notable = w.dialect.notable(w.dialect.terminator)
	if w.write, err = t.OptionalAttr(args.At(0), nameWrite); err == nil && (w.write.IsZero() || !w.write.IsCallable()) {
		err = t.Raise(object.TypeError, `argument 1 must have a "write" method`)
	}
	return w, err
}

//taipan:member writerType.dialect
func writerDialect(w *writer) *dialect { return w.dialect }

// Write each of an iterable of rows.
//
//taipan:def writerType.writerows(rows, /)
func writeRows(t *Thread, w *writer, rows Value) error {
	return t.Each(rows, func(row Value) error {
		_, err := writeRow(t, w, row)
		return err
	})
}

// Write an iterable of fields as one record, and return what the file's write does.
//
//taipan:def writerType.writerow(row, /)
func writeRow(t *Thread, w *writer, row Value) (Value, error) {
	fields, err := t.Cursor(row)
	if object.IsError(err, object.TypeError) {
		return Value{}, t.Raise(errorType, "iterable expected, not %s", row.TypeName())
	}
	d, out, count := w.dialect, make([]byte, 0, 256), 0
	var last Value
	for ; err == nil; count++ {
		var field Value
		if field, err = fields.Next(t); field.IsZero() {
			break
		}
		if last = field; count > 0 {
			out = wtf8.AppendRune(out, d.delimiter)
		}
		if out, err = w.appendField(t, out, field); err == nil {
			err = t.CheckSize(len(out), 1)
		}
	}
	if err == nil && count == 1 && len(out) == 0 { // it would read back as no field at all
		out, err = d.appendEmpty(t, out, last, "single empty field record must be quoted")
	}
	if err != nil {
		return Value{}, err
	}
	return t.Call(w.write, object.NewStrFromBytes(append(out, d.terminator...)))
}

// appendEmpty appends an empty field that needs quotes, unless they are barred or would change its meaning.
func (d *dialect) appendEmpty(t *Thread, out []byte, field Value, complaint string) ([]byte, error) {
	if d.quoting == quoteNone || field == object.None && (d.quoting == quoteStrings || d.quoting == quoteNotNull) {
		return nil, t.Raise(errorType, "%s", complaint)
	}
	return wtf8.AppendRune(wtf8.AppendRune(out, d.quote), d.quote), nil
}

func (d *dialect) alwaysQuotes(field Value) bool {
	switch typ := field.Type(); d.quoting {
	case quoteNonNumeric:
		return typ.Int == nil && typ.Float == nil && typ.Index == nil && typ.Native != object.ComplexType
	case quoteStrings:
		return field.Str() != nil
	case quoteNotNull:
		return field != object.None
	}
	return d.quoting == quoteAll
}

func (w *writer) appendField(t *Thread, out []byte, field Value) (_ []byte, err error) {
	d, s := w.dialect, field.Str()
	if field == object.None {
		s = object.EmptyStr.Str()
	} else if s == nil {
		if s, err = t.Str(field); err != nil {
			return nil, err
		}
	}
	text, start, quoted := s.String(), len(out), d.alwaysQuotes(field)
	if text == "" && d.delimiter == ' ' && d.skipInitialSpace {
		return d.appendEmpty(t, out, field, "empty field must be quoted if delimiter is a space and skipinitialspace is true")
	}
	for {
		n := plainPrefix(&w.notable, text)
		if out = append(out, text[:n]...); n == len(text) {
			break
		}
		c, size := wtf8.DecodeRune(text[n:])
		switch text = text[n+size:]; {
		case c != d.delimiter && c != d.escape && c != d.quote && !isNewline(c) && !d.inTerminator(c):
		case d.quoting == quoteNone, c == d.escape, c == d.quote && !d.doubleQuote:
			if d.escape == unset {
				return nil, t.Raise(errorType, "need to escape, but no escapechar set")
			}
			out = wtf8.AppendRune(out, d.escape)
		case c == d.quote:
			out, quoted = wtf8.AppendRune(out, c), true
		default:
			quoted = true
		}
		out = wtf8.AppendRune(out, c)
	}
	if quoted {
		quote := wtf8.AppendRune(make([]byte, 0, 4), d.quote)
		out = append(slices.Insert(out, start, quote...), quote...)
	}
	return out, nil
}
