package cjk

import (
	"errors"
	"testing"

	"github.com/taipan-py/taipan/internal/codec"
)

// strict fails with the codec's reason.
type strict struct{}

func (strict) Policy() codec.Policy              { return codec.Ask }
func (strict) Unencodable(f codec.Failure) error { return errors.New(f.Reason) }

func (s strict) Decoding(f codec.Failure) (codec.Recovery, error) {
	return codec.Recovery{}, s.Unencodable(f)
}

func (s strict) Encoding(f codec.Failure) (codec.Recovery, error) { return s.Decoding(f) }

func TestByteAtATime(t *testing.T) {
	const text = "a中b中中\n"
	for i := range codecs {
		c := &codecs[i]
		state := c.Start(false)
		data, _, err := c.Encode(&state, text, strict{}, true)
		if err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}
		data = c.AppendReset(data, &state)
		state = c.Start(true)
		var got, pending string
		for _, b := range data {
			var piece []byte
			if piece, pending, err = c.Decode(&state, pending+string([]byte{b}), strict{}, false); err != nil {
				t.Fatalf("%s: %q: %v", c.Name, data, err)
			}
			got += string(piece)
		}
		if got != text || pending != "" {
			t.Errorf("%s: %q decodes to %q, leaving %q", c.Name, data, got, pending)
		}
	}
}
