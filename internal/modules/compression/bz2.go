package compression

import (
	bzip2writer "github.com/dsnet/compress/bzip2"

	"github.com/taipan-py/taipan/internal/compress"
	"github.com/taipan-py/taipan/internal/compress/bzip2"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	bz2Module           = object.DefineModule("_bz2", "The bzip2 format.")
	bz2CompressorType   = object.NewType(object.TypeSpec{Name: "_bz2.BZ2Compressor", Doc: "Compress data a piece at a time, at a level from 1 to 9."})
	bz2DecompressorType = object.NewType(object.TypeSpec{Name: "_bz2.BZ2Decompressor", Doc: "Decompress data a piece at a time."})
)

var bz2Format = format{
	atEnd:  "End of stream already reached",
	broken: "Decompressor is unusable after a previous error",
	raise:  func(t *Thread, _ error) error { return t.Raise(object.OSError, "Invalid data stream") },
}

//taipan:exec bz2Module
func fillBZ2(t *Thread, m *object.Module) error {
	return addConstants(t, m, nil, bz2CompressorType, bz2DecompressorType)
}

//taipan:new bz2CompressorType(compresslevel=9, /)
func newBZ2Compressor(t *Thread, cls *object.Type, level int32) (*compressor, error) {
	var out compress.Output
	w, err := bzip2writer.NewWriter(&out, &bzip2writer.WriterConfig{Level: int(level)})
	if err != nil || level < 1 {
		return nil, t.Raise(object.ValueError, "compresslevel must be between 1 and 9")
	}
	return newCompressor(t, cls, func(src []byte, final bool) []byte {
		if w.Write(src); final { // Writing to memory cannot fail.
			w.Close()
		}
		return out.Take()
	}), nil
}

//taipan:new bz2DecompressorType()
func newBZ2Decompressor(t *Thread, cls *object.Type) *decompressor {
	return newDecompressor(t, cls, &bz2Format, new(bzip2.Decoder))
}
