// Package compress defines the streaming interface that its subpackages implement.
//
// Python pushes input at a decompressor and limits how much comes out. Go's readers pull their
// input and stay failed once it runs dry, so the decoders here are state machines instead.
package compress

// A Decoder expands one compressed stream.
type Decoder interface {
	// Decode appends to dst until it is limit bytes long or src runs out, and returns how much
	// of src it has finished with. The caller presents the rest again, with any new input after
	// it. The error is io.EOF at the end of the stream.
	Decode(dst, src []byte, limit int) (out []byte, used int, err error)
}

// Drain moves bytes from the front of *pending to dst, until dst is limit bytes long.
func Drain(dst []byte, pending *[]byte, limit int) []byte {
	n := min(len(*pending), limit-len(dst))
	dst = append(dst, (*pending)[:n]...)
	*pending = (*pending)[n:]
	return dst
}

// Repeat appends length bytes that copy what lies distance bytes back, overlap included.
func Repeat(dst []byte, distance, length int) []byte {
	from := len(dst) - distance
	for length > 0 {
		n := min(length, len(dst)-from)
		dst = append(dst, dst[from:from+n]...)
		length -= n
	}
	return dst
}

// Output collects what an encoder writes until it is taken.
type Output []byte

// Write appends p, and never fails.
func (o *Output) Write(p []byte) (int, error) {
	*o = append(*o, p...)
	return len(p), nil
}

// Take returns what has been written and forgets it.
func (o *Output) Take() []byte {
	taken := *o
	*o = nil
	return taken
}
