// Package multibyte is the module _multibytecodec and the modules _codecs_cn and so on, which hand
// out its codecs. The conversions are in package cjk.
package multibyte

import (
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/codec/cjk"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_multibytecodec", "The classes behind the Chinese, Japanese and Korean codecs.")

	cnModule      = object.DefineModule("_codecs_cn", "The codecs for simplified Chinese.")
	twModule      = object.DefineModule("_codecs_tw", "The codecs for traditional Chinese.")
	hkModule      = object.DefineModule("_codecs_hk", "The codec for Hong Kong.")
	jpModule      = object.DefineModule("_codecs_jp", "The codecs for Japanese.")
	krModule      = object.DefineModule("_codecs_kr", "The codecs for Korean.")
	iso2022Module = object.DefineModule("_codecs_iso2022", "The ISO 2022 codecs.")

	codecType = object.NewType(object.TypeSpec{Name: "_multibytecodec.MultibyteCodec"})
)

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	for _, typ := range []*object.Type{encoderType, decoderType, readerType, writerType} {
		m.AddType(t, typ)
	}
	return nil
}

//taipan:exec cnModule
//taipan:exec twModule
//taipan:exec hkModule
//taipan:exec jpModule
//taipan:exec krModule
//taipan:exec iso2022Module
func execRegion(t *Thread, m *object.Module) error {
	m.Add(t, "getcodec", object.NewNativeFunction("getcodec", func(t *Thread, args object.Args) (Value, error) {
		if err := t.CheckPositional("getcodec", args, 1, 1); err != nil {
			return Value{}, err
		}
		name := args.At(0).Str()
		if name == nil {
			return Value{}, t.Raise(object.TypeError, "encoding name must be a string.")
		}
		c := object.New[codecObject](t, codecType)
		if c.codec = cjk.Lookup(name.String()); c.codec == nil || "_codecs_"+c.codec.Region != m.Def.Name {
			return Value{}, t.Raise(object.LookupError, "no such codec is supported.")
		}
		return c.Value(), nil
	}))
	return nil
}

type codecObject struct {
	object.Header
	codec *cjk.Codec
}

// A progress is how far a conversion has come.
type progress struct {
	codec   *cjk.Codec
	errors  string
	pending string // input that was too short to convert
	state   cjk.State
}

func start(c *cjk.Codec, errors *object.Str, decoding bool) progress {
	p := progress{codec: c, errors: "strict", state: c.Start(decoding)}
	if errors != nil {
		p.errors = errors.String()
	}
	return p
}

func text(t *Thread, v Value) (*object.Str, error) {
	if s := v.Str(); s != nil {
		return s, nil
	}
	return t.Str(v)
}

func (p *progress) encode(t *Thread, s string, final bool) (Value, error) {
	out, left, err := p.codec.Encode(&p.state, p.pending+s, builtins.NewMultibyteHandler(t, p.errors), final)
	if err == nil {
		if p.pending = left; final {
			out = p.codec.AppendReset(out, &p.state)
		}
	}
	return builtins.EncodedBytes(t, out, err)
}

// maxPending is the most bytes that a converter keeps between calls.
const maxPending = 8

func (p *progress) decode(t *Thread, data string, final bool) (Value, error) {
	data = p.pending + data
	out, left, err := p.codec.Decode(&p.state, data, builtins.NewMultibyteHandler(t, p.errors), final)
	if len(left) > maxPending {
		left, err = "", p.failure(t, object.UnicodeDecodeError, object.NewBytesFromString(data), len(data), "pending buffer overflow")
	}
	if err == nil || !final {
		p.pending = left
	}
	return builtins.DecodedStr(t, out, err)
}

func (p *progress) failure(t *Thread, typ *object.Type, input Value, length int, reason string) error {
	return t.RaiseValue(typ, object.NewASCII(p.codec.Name), input, object.NewInt(0), object.NewInt(length), object.NewASCII(reason))
}

// Return the encoding of input and its length.
//
//taipan:def codecType.encode(input, errors=None)
func codecEncode(t *Thread, c *codecObject, input Value, errors *object.Str) (Value, error) {
	s, err := text(t, input)
	if err != nil {
		return Value{}, err
	}
	p := start(c.codec, errors, false)
	result, err := p.encode(t, s.String(), true)
	if err != nil {
		return Value{}, err
	}
	return object.NewPair(result, object.NewInt(s.Len())), nil
}

// Return the decoding of input and its length.
//
//taipan:def codecType.decode(input, errors=None)
func codecDecode(t *Thread, c *codecObject, input []byte, errors *object.Str) (Value, error) {
	p := start(c.codec, errors, true)
	result, err := p.decode(t, string(input), true)
	if err != nil {
		return Value{}, err
	}
	return object.NewPair(result, object.NewInt(len(input))), nil
}
