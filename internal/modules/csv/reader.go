package csv

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var readerType = object.NewType(object.TypeSpec{Name: "_csv.reader", Doc: "An iterator over the records of a CSV file."})

type reader struct {
	object.Header
	dialect    *dialect
	lines      Value
	fieldLimit *atomic.Int64
	lineNumber int
	notable    [256]bool
}

// Return an iterator over the records in an iterable of lines, each a list of fields.
//
//taipan:def module.reader(iterable, dialect='excel', /, **fmtparams)
func newReader(t *Thread, args object.Args) (r *reader, err error) {
	r = object.New[reader](t, readerType)
	if r.dialect, err = dialectFrom(t, "reader", args); err != nil {
		return nil, err
	}
	r.fieldLimit, r.notable = &object.State[state](t).fieldLimit, r.dialect.notable("")
	r.lines, err = t.Iter(args.At(0))
	return r, err
}

//taipan:member readerType.dialect
func readerDialect(r *reader) *dialect { return r.dialect }

// How many lines have been read.
//
//taipan:member readerType.line_num
func readerLineNumber(r *reader) int { return r.lineNumber }

// A place is where in a record the next character falls.
type place uint8

const (
	recordStart place = iota
	fieldStart
	inField
	afterEscape
	afterEscapedNewline
	inQuotes
	afterEscapeInQuotes
	afterQuoteInQuotes
	afterNewline
)

// endOfLine is the character that follows each line.
const endOfLine = -2

// A record is the state of reading one.
type record struct {
	*dialect
	place  place
	quoted bool
	fields []Value
	field  []byte
}

//taipan:iterator readerType
func readerNext(t *Thread, r *reader) (Value, error) {
	rec := record{dialect: r.dialect, fields: make([]Value, 0, 16), field: make([]byte, 0, 64)}
	for {
		linesBefore := r.lineNumber
		line, err := t.PullOrEnd(r.lines)
		switch {
		case err != nil, line.IsZero() && len(rec.field) == 0 && rec.place != inQuotes:
			return Value{}, err
		case line.IsZero() && rec.strict:
			return Value{}, t.Raise(errorType, "unexpected end of data")
		case line.IsZero():
			err = rec.endField(t, recordStart)
		case line.Str() == nil:
			return Value{}, t.Raise(errorType, "iterator should return strings, not %s (the file should be opened in text mode)", line.TypeName())
		case r.lineNumber != linesBefore:
			return Value{}, t.Raise(errorType, "iterator has already advanced the reader")
		default:
			r.lineNumber++
			err = rec.readLine(t, r, line.Str().String())
		}
		if err != nil {
			return Value{}, err
		}
		if rec.place == recordStart {
			return object.NewList(t, rec.fields...).Value(), nil
		}
	}
}

func (rec *record) readLine(t *Thread, r *reader, line string) error {
	limit := int(r.fieldLimit.Load())
	for {
		if rec.place == inField || rec.place == inQuotes {
			n := plainPrefix(&r.notable, line)
			rec.field, line = append(rec.field, line[:n]...), line[n:]
		}
		if len(rec.field) > max(limit, 0) && wtf8.RuneCount(object.ViewString(rec.field)) > limit {
			return t.Raise(errorType, "field larger than field limit (%d)", limit)
		}
		if line == "" {
			return rec.read(t, endOfLine)
		}
		c, size := wtf8.DecodeRune(line)
		if err := rec.read(t, c); err != nil {
			return err
		}
		line = line[size:]
	}
}

func (rec *record) add(c rune, then place) {
	if c == endOfLine {
		c = '\n'
	}
	rec.field, rec.place = wtf8.AppendRune(rec.field, c), then
}

func (rec *record) endField(t *Thread, then place) (err error) {
	v := object.NewStrFromBytes(rec.field)
	switch empty := len(rec.field) == 0; {
	case rec.quoted:
	case empty && (rec.quoting == quoteNotNull || rec.quoting == quoteStrings):
		v = object.None
	case !empty && (rec.quoting == quoteNonNumeric || rec.quoting == quoteStrings):
		v, err = t.Call(object.FloatType.Value(), v)
	}
	rec.fields, rec.field, rec.quoted, rec.place = append(rec.fields, v), rec.field[:0], false, then
	return err
}

func (rec *record) read(t *Thread, c rune) error {
	isQuote := c == rec.quote && rec.quoting != quoteNone
	switch rec.place {
	case afterEscape:
		if rec.add(c, inField); isNewline(c) {
			rec.place = afterEscapedNewline
		}
	case afterEscapeInQuotes:
		rec.add(c, inQuotes)
	case inQuotes:
		switch {
		case c == endOfLine:
		case c == rec.escape:
			rec.place = afterEscapeInQuotes
		case isQuote && rec.doubleQuote:
			rec.place = afterQuoteInQuotes
		case isQuote:
			rec.place = inField
		default:
			rec.add(c, inQuotes)
		}
	case afterNewline, recordStart:
		switch {
		case c == endOfLine:
			rec.place = recordStart
		case isNewline(c):
			rec.place = afterNewline
		case rec.place == afterNewline:
			return t.Raise(errorType, "new-line character seen in unquoted field - do you need to open the file with newline=''?")
		default:
			rec.place = fieldStart
			return rec.readUnquoted(t, c, isQuote)
		}
	default:
		return rec.readUnquoted(t, c, isQuote)
	}
	return nil
}

func (rec *record) readUnquoted(t *Thread, c rune, isQuote bool) error {
	switch at := rec.place; {
	case c == endOfLine && at == afterEscapedNewline:
	case c == endOfLine:
		return rec.endField(t, recordStart)
	case isNewline(c):
		return rec.endField(t, afterNewline)
	case isQuote && at == fieldStart:
		rec.place, rec.quoted = inQuotes, true
	case isQuote && at == afterQuoteInQuotes:
		rec.add(c, inQuotes)
	case c == rec.escape && at != afterQuoteInQuotes:
		rec.place = afterEscape
	case c == ' ' && at == fieldStart && rec.skipInitialSpace:
	case c == rec.delimiter:
		return rec.endField(t, fieldStart)
	case at == afterQuoteInQuotes && rec.strict:
		return t.Raise(errorType, "'%s' expected after '%s'", object.NewChar(rec.delimiter).Str(), object.NewChar(rec.quote).Str())
	case at == afterEscapedNewline:
		rec.add(c, at)
	default:
		rec.add(c, inField)
	}
	return nil
}
