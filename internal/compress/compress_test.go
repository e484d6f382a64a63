package compress_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	bzip2writer "github.com/dsnet/compress/bzip2"

	"github.com/taipan-py/taipan/internal/compress"
	"github.com/taipan-py/taipan/internal/compress/bzip2"
	"github.com/taipan-py/taipan/internal/compress/deflate"
	"github.com/taipan-py/taipan/internal/compress/lzma"
)

// sample has text, runs and noise, so that every kind of block is used.
func sample() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var p []byte
	for range 70000 {
		p = append(p, byte(random.Uint32()))
	}
	for i := range 20000 {
		p = append(strconv.AppendInt(p, int64(i*i%977), 10), " bottles\n"[:random.IntN(9)]...)
	}
	return append(p, make([]byte, 3000)...)
}

// checkDecoder decodes in pieces of random sizes, and then checks that damage causes no panic.
func checkDecoder(t *testing.T, fresh func() compress.Decoder, packed, want []byte) {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	for _, most := range []int{40, 1 << 20} {
		d, rest := fresh(), append(slices.Clone(packed), "tail"...)
		var got []byte
		for offered := 0; ; {
			offered = min(offered+random.IntN(most), len(rest))
			out, used, err := d.Decode(nil, rest[:offered], random.IntN(3*most))
			got, rest, offered = append(got, out...), rest[used:], offered-used
			if err == io.EOF {
				break
			}
			if err != nil || len(rest) == 0 {
				t.Fatalf("after %d bytes: %v", len(got), err)
			}
		}
		if !bytes.Equal(got, want) || string(rest) != "tail" {
			t.Fatalf("got %d bytes and left %q, want %d", len(got), rest, len(want))
		}
	}
	for i := range 12 {
		damaged := slices.Clone(packed)
		damaged[random.IntN(len(damaged)>>i)] ^= 0x55
		fresh().Decode(nil, damaged, 2*len(want))
	}
}

func TestDeflate(t *testing.T) {
	want := sample()
	if deflate.Adler32(1, want) != adler32.Checksum(want) {
		t.Error("wrong Adler-32")
	}
	var zipped, named bytes.Buffer
	withName := gzip.NewWriter(&named)
	withName.Name, withName.Comment, withName.Extra = "name", "comment", []byte("extra")
	for _, w := range []io.WriteCloser{zlib.NewWriter(&zipped), withName} {
		w.Write(want)
		w.Close()
	}
	decoder := func(windowBits int, dictionary []byte) func() compress.Decoder {
		return func() compress.Decoder {
			d, _ := deflate.NewDecoder(windowBits, dictionary)
			return d
		}
	}
	checkDecoder(t, decoder(47, nil), zipped.Bytes(), want)
	checkDecoder(t, decoder(47, nil), named.Bytes(), want)
	for windowBits, dictionary := range map[int][]byte{15: want[:500], -9: want[:500], 31: nil} {
		e, _ := deflate.NewEncoder(6, windowBits, dictionary)
		packed := e.Write(want[:100000])
		checkDecoder(t, decoder(windowBits, dictionary), append(packed, e.Clone().Finish(want[100000:])...), want)
	}
}

func TestBzip2(t *testing.T) {
	want := sample()
	var packed bytes.Buffer
	w, _ := bzip2writer.NewWriter(&packed, &bzip2writer.WriterConfig{Level: 1})
	w.Write(want)
	w.Close()
	checkDecoder(t, func() compress.Decoder { return new(bzip2.Decoder) }, packed.Bytes(), want)
}

func TestLZMA(t *testing.T) {
	want := sample()
	second, _ := lzma.Preset(1)
	first := second
	first.ID, first.DictSize = lzma.FilterLZMA1, 4096
	for format, chain := range map[lzma.Format][]lzma.Filter{
		lzma.FormatAlone: {first},
		lzma.FormatXZ:    {{ID: lzma.FilterX86}, {ID: lzma.FilterIA64}, {ID: lzma.FilterDelta, Distance: 2}, second},
	} {
		e, err := lzma.NewEncoder(format, lzma.CheckCRC64, chain)
		if err != nil {
			t.Fatal(err)
		}
		packed := append(e.Encode(want[:100001], false), e.Encode(want[100001:], true)...)
		checkDecoder(t, func() compress.Decoder { return lzma.NewDecoder(lzma.FormatAuto, 1<<30) }, packed, want)
	}
}
