// Package tokenize is the _tokenize module, which gives the tokenize module the parser's own scanner.
package tokenize

import (
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/source"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/wtf8"
)

//go:generate go run ../../gen/natives

var module = object.DefineModule("_tokenize", "The scanner behind the tokenize module.")

var iteratorType = object.NewType(object.TypeSpec{Name: "_tokenize.TokenizerIter"})

var (
	nameEncode = object.Intern("encode")
)

type iterator struct {
	object.Header
	readline object.Value
	encoding object.Value // zero if readline returns str

	// busy is held while a token is read, which calls readline. It guards the rest.
	busy      sync.Mutex
	thread    atomic.Pointer[object.Thread] // that holds busy
	tokenizer *syntax.Tokenizer
	line      object.Value // the last token's source, which the next is likely to share
}

//taipan:exec module
func execModule(t *object.Thread, m *object.Module) error {
	m.AddType(t, iteratorType)
	return nil
}

//taipan:new iteratorType(readline, /, *, extra_tokens, encoding=?)
func newIterator(t *object.Thread, cls *object.Type, readline object.Value, extraTokens bool, encoding *object.Str) *iterator {
	it := object.New[iterator](t, cls)
	it.readline, it.line = readline, object.NewStr("")
	if encoding != nil {
		it.encoding = encoding.Value()
	}
	it.tokenizer = syntax.NewTokenizer(it.readLine, extraTokens, func(w syntax.Warning) error {
		return source.Warn(it.thread.Load())(w)
	})
	return it
}

func (it *iterator) readLine() (string, error) {
	t := it.thread.Load()
	line, err := t.Call(it.readline)
	if object.IsError(err, object.StopIteration) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if !it.encoding.IsZero() {
		if line.Bytes() == nil {
			return "", t.Raise(object.TypeError, "readline() returned a non-bytes object")
		}
		if line, err = t.Call(object.StrType.Value(), line, it.encoding, object.NewStr("replace")); err != nil {
			return "", err
		}
	}
	if line.Str() == nil {
		return "", t.Raise(object.TypeError, "readline() returned a non-string object")
	}
	text := line.Str().String()
	if wtf8.IndexSurrogate(text) >= 0 {
		// Encoding raises the error that says so.
		if _, err := t.CallMethod(object.NewStr(text), nameEncode); err != nil {
			return "", err
		}
	}
	return text, nil
}

//taipan:iterator iteratorType
func next(t *object.Thread, it *iterator) (object.Value, error) {
	if !it.busy.TryLock() {
		if it.thread.Load() == t {
			return object.Value{}, t.Raise(object.RuntimeError, "tokenizer is already running")
		}
		t.Blocking(it.busy.Lock)
	}
	it.thread.Store(t)
	defer it.busy.Unlock()
	defer it.thread.Store(nil)

	token, err := it.tokenizer.Next()
	if errors.Is(err, io.EOF) {
		return object.Value{}, nil
	} else if err != nil {
		return object.Value{}, source.Error(t, err)
	}
	if token.Source != it.line.Str().String() {
		it.line = object.NewStr(strings.Clone(token.Source))
	}
	position := func(line, col int) object.Value {
		return object.NewTuple(object.NewInt(line), object.NewInt(col)).Value()
	}
	return object.NewTuple(object.NewInt(token.Type), object.NewStr(strings.Clone(token.Text)),
		position(token.Line, token.Col), position(token.EndLine, token.EndCol), it.line).Value(), nil
}
