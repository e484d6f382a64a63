package io

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var stringIOType = memoryStreamType("_io.StringIO", "A text stream in memory.", textBaseType)

// stringIO keeps its text as a str does, in WTF-8. Positions count characters, so it remembers
// the offset of its own, and walks from there when it moves.
type stringIO struct {
	object.Header
	mutex            object.Mutex
	data             []byte
	length, position int // in characters
	offset           int // of position, or of the end if that is nearer

	newline           newlineMode
	seen              newlineSet
	isReady, isClosed bool
}

//taipan:new stringIOType(*args, **kwargs)
func newStringIO(t *Thread, cls *object.Type, _ object.Args) *stringIO {
	s := object.New[stringIO](t, cls)
	s.mutex.Claim(t)
	return s
}

//taipan:init stringIOType(initial_value='', newline='\n')
func (s *stringIO) init(t *Thread, initial, newline Value) error {
	if newline != object.None && newline.Str() == nil {
		return t.Raise(object.TypeError, "newline must be str or None, not %s", newline.TypeName())
	}
	mode, valid := parseNewline(newline.Str())
	if !valid {
		return t.Raise(object.ValueError, "illegal newline value: %s", t.ReprText(newline))
	}
	var text string
	if initial.Str() != nil {
		text = initial.Str().String()
	} else if initial != object.None {
		return t.Raise(object.TypeError, "initial_value must be str or None, not %s", initial.TypeName())
	}
	t.Lock(&s.mutex)
	defer t.Unlock(&s.mutex)
	s.newline, s.seen, s.isReady, s.isClosed = mode, 0, true, false
	s.replace(s.translate(text))
	return nil
}

func (s *stringIO) replace(text string) {
	s.data, s.length, s.position, s.offset = []byte(text), wtf8.RuneCount(text), 0, 0
}

func (s *stringIO) translate(text string) string {
	if s.newline.isUniversal() {
		return s.seen.scan(text, s.newline == newlineTranslated)
	}
	return s.newline.forWriting(text)
}

func (s *stringIO) checkOpen(t *Thread) error {
	switch {
	case !s.isReady:
		return errUninitialized(t)
	case s.isClosed:
		return t.Raise(object.ValueError, "I/O operation on closed file")
	}
	return nil
}

// begin locks a stream that is open. The caller unlocks it.
func (s *stringIO) begin(t *Thread) error {
	err := s.checkOpen(t)
	if err == nil {
		t.Lock(&s.mutex)
	}
	return err
}

func (s *stringIO) unread() string { return object.ViewString(s.data[s.offset:]) }

func (s *stringIO) moveTo(position int) {
	from := min(s.position, s.length)
	switch s.position = position; {
	case position >= s.length:
		s.offset = len(s.data)
	case s.length == len(s.data):
		s.offset = position
	case position >= from:
		s.offset += prefixSize(s.unread(), position-from)
	case position < from/2:
		s.offset = prefixSize(object.ViewString(s.data), position)
	default:
		for ; from > position; from-- {
			_, size := wtf8.DecodeLastRune(object.ViewString(s.data[:s.offset]))
			s.offset -= size
		}
	}
}

// take consumes at most limit characters of text, which starts the unread part.
func (s *stringIO) take(text string, limit optionalSize) Value {
	part := newPart(text[:prefixSize(text, int(limit))])
	s.position, s.offset = s.position+part.Str().Len(), s.offset+len(part.Str().String())
	return part
}

// Return the whole contents.
//
//taipan:def stringIOType.getvalue()
func (s *stringIO) getvalue(t *Thread) (Value, error) {
	if err := s.begin(t); err != nil {
		return Value{}, err
	}
	defer t.Unlock(&s.mutex)
	return object.NewStrFromBytes(s.data), nil
}

// Read at most size characters, or everything if size is negative.
//
//taipan:def stringIOType.read(size=-1, /)
func (s *stringIO) read(t *Thread, size optionalSize) (Value, error) {
	if err := s.begin(t); err != nil {
		return Value{}, err
	}
	defer t.Unlock(&s.mutex)
	return s.take(s.unread(), size), nil
}

// Read one line, of at most size characters.
//
//taipan:def stringIOType.readline(size=-1, /)
func (s *stringIO) readline(t *Thread, limit optionalSize) (Value, error) {
	if err := s.begin(t); err != nil {
		return Value{}, err
	}
	defer t.Unlock(&s.mutex)
	text := s.unread()
	text = text[:prefixSize(text, int(limit))]
	if end := s.newline.lineEnd(text); end >= 0 {
		text = text[:end]
	}
	return s.take(text, -1), nil
}

//taipan:slot stringIOType.Next
func (s *stringIO) next(t *Thread) (line Value, err error) {
	if s.Value().IsExactly(stringIOType) {
		line, err = s.readline(t, -1)
	} else {
		line, err = readlineOfSubclass(t, s.Value())
	}
	if err != nil || line.Str().Len() == 0 {
		return Value{}, err
	}
	return line, nil
}

// Write text, and return its length.
//
//taipan:def stringIOType.write(s, /)
func (s *stringIO) write(t *Thread, v Value) (int, error) {
	str := v.Str()
	if str == nil {
		return 0, t.Raise(object.TypeError, "string argument expected, got '%s'", v.TypeName())
	}
	if err := s.begin(t); err != nil {
		return 0, err
	}
	// Translation adds and removes only ASCII.
	text := s.translate(str.String())
	length := str.Len() + len(text) - len(str.String())
	if gap := max(s.position-s.length, 0); length > 0 {
		if !fitsInMemory(t, gap, len(s.data)+len(text)) {
			t.Unlock(&s.mutex)
			return 0, t.NoMemory()
		}
		if s.offset == len(s.data) {
			s.data = append(append(growBy(s.data, gap+len(text)), make([]byte, gap)...), text...)
		} else {
			s.data = slices.Replace(s.data, s.offset, s.offset+prefixSize(s.unread(), length), object.ViewBytes(text)...)
		}
		s.position, s.offset = s.position+length, s.offset+gap+len(text)
		s.length = max(s.length, s.position)
	}
	t.Unlock(&s.mutex)
	return str.Len(), nil
}

// Return the current position.
//
//taipan:def stringIOType.tell()
func (s *stringIO) tell(t *Thread) (int, error) { return s.position, s.checkOpen(t) }

// Move to a position, or to the end, and return the new position.
//
//taipan:def stringIOType.seek(pos, whence=0, /)
func (s *stringIO) seek(t *Thread, offset int, whence int32) (int, error) {
	switch err := s.checkOpen(t); {
	case err != nil:
		return 0, err
	case whence < seekStart || whence > seekEnd:
		return 0, t.Raise(object.ValueError, "Invalid whence (%d, should be 0, 1 or 2)", whence)
	case whence == seekStart && offset < 0:
		return 0, t.Raise(object.ValueError, "Negative seek position %d", offset)
	case whence != seekStart && offset != 0:
		return 0, t.Raise(object.OSError, "Can't do nonzero cur-relative seeks")
	}
	t.Lock(&s.mutex)
	defer t.Unlock(&s.mutex)
	s.moveTo([...]int{offset, s.position, s.length}[whence])
	return s.position, nil
}

// Cut the stream to a size, by default the current position.
//
//taipan:def stringIOType.truncate(pos=None, /)
func (s *stringIO) truncate(t *Thread, v Value) (int, error) {
	size, err := truncationSize(t, v, s.position)
	if err == nil && size < 0 {
		err = t.Raise(object.ValueError, "Negative size value %d", size)
	}
	if err == nil {
		err = s.begin(t)
	}
	if err != nil {
		return 0, err
	}
	defer t.Unlock(&s.mutex)
	if position := s.position; size < s.length {
		s.moveTo(size)
		s.data, s.length = s.data[:s.offset], size
		s.moveTo(position)
	}
	return size, nil
}

// Free the contents.
//
//taipan:def stringIOType.close()
func (s *stringIO) close(t *Thread) {
	t.Lock(&s.mutex)
	defer t.Unlock(&s.mutex)
	s.isClosed = true
	s.replace("")
}

// Return True.
//
//taipan:def stringIOType.readable()
//taipan:def stringIOType.writable()
//taipan:def stringIOType.seekable()
func (s *stringIO) able(t *Thread) (bool, error) { return true, s.checkOpen(t) }

//taipan:get stringIOType.closed
func (s *stringIO) closed(t *Thread) (bool, error) {
	if !s.isReady {
		return false, errUninitialized(t)
	}
	return s.isClosed, nil
}

//taipan:get stringIOType.line_buffering
func (s *stringIO) lineBuffering(t *Thread) (bool, error) { return false, s.checkOpen(t) }

//taipan:get stringIOType.newlines
func (s *stringIO) newlines(t *Thread) (Value, error) { return s.seen.value(), s.checkOpen(t) }

//taipan:def stringIOType.__getstate__()
func (s *stringIO) getstate(t *Thread) (*object.Tuple, error) {
	contents, err := s.getvalue(t)
	if err != nil {
		return nil, err
	}
	newline := object.None
	if s.newline != newlineTranslated {
		newline = object.NewStr(newlineTexts[s.newline])
	}
	return object.NewTuple(contents, newline, object.NewInt(s.position), copyAttributes(t, s.Value())), nil
}

//taipan:def stringIOType.__setstate__(state, /)
func (s *stringIO) setstate(t *Thread, state Value) error {
	if s.isClosed {
		return s.checkOpen(t)
	}
	items, err := stateItems(t, s.Value(), state, 4)
	if err == nil {
		err = s.init(t, items[0], items[1])
	}
	if err != nil {
		return err
	}
	position, err := restoreState(t, s.Value(), items[2], items[3])
	if err != nil {
		return err
	}
	t.Lock(&s.mutex)
	defer t.Unlock(&s.mutex)
	if contents := items[0].Str(); contents != nil {
		s.replace(contents.String()) // it has been translated once already
	}
	s.moveTo(position)
	return nil
}
