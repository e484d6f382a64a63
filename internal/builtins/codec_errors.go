package builtins

// Error handlers: the standard ones, and the calls that a conversion makes to any.

import (
	"strings"

	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// IsStandardErrorHandler reports whether the registry starts with a handler of this name.
func IsStandardErrorHandler(name string) bool {
	return name == "strict" || name == "surrogatepass" || codec.PolicyNamed(name) != codec.Ask
}

// SetErrorHandler registers a handler, or removes it if handler is zero. It reports whether there was one.
func (c *Codecs) SetErrorHandler(name string, handler Value) (existed bool) {
	if handler.IsZero() {
		_, existed = c.handlers.LoadAndDelete(name)
	} else {
		_, existed = c.handlers.Swap(name, handler)
	}
	return existed
}

// LookupErrorHandler returns codecs.lookup_error(name).
func LookupErrorHandler(t *Thread, name string) (Value, error) {
	c := CodecsOf(t)
	handler, ok := c.handlers.Load(name)
	if !ok && !IsStandardErrorHandler(name) {
		return Value{}, t.Raise(object.LookupError, "unknown error handler name '%s'", name)
	} else if !ok {
		handler, _ = c.handlers.LoadOrStore(name, codecStandardHandler(name))
	}
	return handler.(Value), nil
}

func codecStandardHandler(name string) Value {
	functionName := name
	if !strings.HasPrefix(name, "surrogate") {
		functionName += "_errors"
	}
	return object.NewNativeFunction(functionName, func(t *Thread, args object.Args) (Value, error) {
		if err := t.CheckPositional(functionName, args, 1, 1); err != nil {
			return Value{}, err
		}
		switch e := args.At(0).Exception(); {
		case name != "strict":
			return codecRecover(t, name, args.At(0))
		case e == nil:
			return Value{}, t.Raise(object.TypeError, "codec must pass exception instance")
		default:
			return Value{}, t.Throw(e)
		}
	})
}

// codecField returns an attribute of a UnicodeError, which must be of the given type.
func codecField(t *Thread, e *object.Exception, field int, name string, typ *object.Type) (textView, error) {
	v := e.Field(field)
	if v.IsZero() {
		return textView{}, t.Raise(object.TypeError, "UnicodeError '%s' attribute is not set", name)
	}
	if !v.IsInstance(typ) {
		return textView{}, t.Raise(object.TypeError, "UnicodeError '%s' attribute must be a %s", name, strings.Replace(typ.Name(), "str", "string", 1))
	}
	return textOf(t, v), nil
}

// codecRecover is the standard handler with the given name, other than strict.
func codecRecover(t *Thread, name string, v Value) (Value, error) {
	policy, kind := codec.PolicyNamed(name), v.Type().Native
	decoding, translating := kind == object.UnicodeDecodeError, kind == object.UnicodeTranslateError
	if kind != object.UnicodeEncodeError && !(decoding && policy != codec.XMLCharRefReplace && policy != codec.NameReplace) &&
		!(translating && (policy == codec.Ignore || policy == codec.Replace || policy == codec.BackslashReplace)) {
		return Value{}, t.Raise(object.TypeError, "don't know how to handle %s in error callback", t.FullTypeName(v.Type()))
	}
	e, inputType := v.Exception(), object.StrType
	if decoding {
		inputType = object.BytesType
	}
	input, err := codecField(t, e, object.FieldObject, "object", inputType)
	if err != nil {
		return Value{}, err
	}
	start, _ := e.Field(object.FieldStart).OrNone().Int64()
	end, _ := e.Field(object.FieldEnd).OrNone().Int64()
	from, resume := max(min(int(start), input.length()-1), 0), min(max(int(end), 1), input.length())
	bad := input.s[from:max(from, resume)]
	if !decoding {
		bad = input.s[input.str().Offset(from):input.str().Offset(max(from, resume))]
	}
	var replacement Value
	switch {
	case name == "surrogatepass":
		encoding, err := codecField(t, e, object.FieldEncoding, "encoding", object.StrType)
		if err != nil {
			return Value{}, err
		}
		form, known := codec.UTFNamed(encoding.s)
		if known && decoding {
			if r, ok := form.DecodeSurrogate(input.s[from:]); ok {
				replacement, resume = object.NewChar(r), from+form.Size
			}
		} else if data, ok := form.EncodeSurrogates(bad); known && ok {
			replacement = object.WrapBytes(data)
		}
	case decoding:
		if text, used := policy.AppendDecoded(nil, bad); policy != codec.SurrogateEscape {
			replacement = object.NewStrFromBytes(text)
		} else if used > 0 {
			replacement, resume = object.NewStrFromBytes(text), from+used
		}
	case translating && policy == codec.Replace:
		replacement = object.NewStr(strings.Repeat("\uFFFD", wtf8.RuneCount(bad)))
	case policy == codec.SurrogateEscape:
		if data, used := codec.AppendUnescaped(nil, bad); used == len(bad) {
			replacement = object.WrapBytes(data)
		}
	default:
		text, _ := policy.Substitute(bad)
		replacement = object.NewStr(text)
	}
	if replacement.IsZero() {
		return Value{}, t.Throw(e)
	}
	return object.NewPair(replacement, object.NewInt(resume)), nil
}

// codecHandler is the errors argument of one conversion. Like CPython it reuses one exception.
type codecHandler struct {
	t         *Thread
	name      string
	text      Value // that is being encoded
	handler   Value
	exception *object.Exception
	clamps    bool // a position too large for an int is out of bounds, rather than an overflow
}

// NewMultibyteHandler is NewCodecHandler for the multibyte codecs.
func NewMultibyteHandler(t *Thread, errors string) codec.Handler {
	return &codecHandler{t: t, name: errors, clamps: true}
}

// NewCodecHandler returns the handler for one conversion. text is the str to encode, or zero.
func NewCodecHandler(t *Thread, errors string, text Value) codec.Handler {
	return &codecHandler{t: t, name: errors, text: text}
}

func (h *codecHandler) Policy() codec.Policy { return codec.PolicyNamed(h.name) }

func (h *codecHandler) describe(typ *object.Type, f codec.Failure) (err error) {
	start, end, reason := object.NewInt(f.Start), object.NewInt(f.End), object.NewASCII(f.Reason)
	if e := h.exception; e != nil {
		e.SetField(object.FieldStart, start)
		e.SetField(object.FieldEnd, end)
		e.SetField(object.FieldReason, reason)
		return nil
	}
	input := h.text
	if typ == object.UnicodeDecodeError {
		input = object.NewBytesFromString(f.Input)
	} else if input.IsZero() {
		input = object.NewStr(f.Input)
	}
	h.exception, err = h.t.NewException(typ, object.NewASCII(f.Encoding), input, start, end, reason)
	return err
}

// ask calls the handler, and returns its replacement and position.
func (h *codecHandler) ask(typ *object.Type, f codec.Failure, complaint string) (replacement Value, position int, err error) {
	t := h.t
	if h.handler.IsZero() {
		h.handler, err = LookupErrorHandler(t, h.name)
	}
	if err == nil {
		err = h.describe(typ, f)
	}
	if err == nil {
		err = t.Poll()
	}
	if err != nil {
		return Value{}, 0, err
	}
	result, err := t.Call(h.handler, h.exception.Value())
	if err != nil {
		return Value{}, 0, err
	}
	if pair := result.Tuple(); pair != nil && pair.Len() == 2 {
		if replacement = pair.Items()[0]; replacement.Str() != nil || replacement.Bytes() != nil && typ == object.UnicodeEncodeError {
			if h.clamps {
				position, err = t.AsClampedInt(pair.Items()[1])
			} else {
				position, err = t.AsInt(pair.Items()[1])
			}
			return replacement, position, err
		}
	}
	return Value{}, 0, t.Raise(object.TypeError, "%s", complaint)
}

func (h *codecHandler) recovery(replacement Value, position int, input textView) (codec.Recovery, error) {
	if position < 0 {
		position += input.length()
	}
	if position < 0 || position > input.length() {
		return codec.Recovery{}, h.t.Raise(object.IndexError, "position %d from error handler out of bounds", position)
	}
	v := textOf(h.t, replacement)
	return codec.Recovery{Replacement: v.s, IsBytes: !v.isStr(), Input: input.s, Resume: position}, nil
}

func (h *codecHandler) Decoding(f codec.Failure) (codec.Recovery, error) {
	replacement, position, err := h.ask(object.UnicodeDecodeError, f, "decoding error handler must return (str, int) tuple")
	if err != nil {
		return codec.Recovery{}, err
	}
	input, err := codecField(h.t, h.exception, object.FieldObject, "object", object.BytesType)
	if err != nil {
		return codec.Recovery{}, err
	}
	return h.recovery(replacement, position, input)
}

func (h *codecHandler) Encoding(f codec.Failure) (codec.Recovery, error) {
	if h.text.IsZero() {
		h.text = object.NewStr(f.Input)
	}
	replacement, position, err := h.ask(object.UnicodeEncodeError, f, "encoding error handler must return (str/bytes, int) tuple")
	if err != nil {
		return codec.Recovery{}, err
	}
	return h.recovery(replacement, position, textOf(h.t, h.text))
}

func (h *codecHandler) Unencodable(f codec.Failure) error {
	if h.text.IsZero() || h.text.Str().String() != f.Input { // the failure is in a replacement
		h.text, h.exception = Value{}, nil
	}
	if err := h.describe(object.UnicodeEncodeError, f); err != nil {
		return err
	}
	return h.t.Throw(h.exception)
}
