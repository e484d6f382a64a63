package cjk

import (
	"bytes"
	"compress/flate"
	"embed"
	"encoding/binary"
	"io"
	"iter"
)

// Each file, written by internal/gen/cjk/generate.py, is a deflate stream of:
//
//   - the name of a base codec, or nothing, and a newline
//   - the changes that turn the base's decoding table into this codec's
//   - the changes that turn the inverse of that into its encoding table
//
// A list of changes is varints: a count, the steps between the keys, and the signed steps between
// the values, each plus one so that zero can mean removal.
//
//go:embed tables
var tableFiles embed.FS

// A code is a byte sequence read as a big-endian number. A text is one code point, or two with the
// first shifted by runeBits. A decoding table maps a code to a text or to one of the marks below.
const (
	runeBits = 21

	markIllegal     = 1 << 42 // plus the number of bytes to blame, where that is not one
	markLonger      = 2 << 42 // plus the number of bytes in the sequences that start so
	markDesignation = 3 << 42 // ISO 2022 has this character set
	markMask        = 3 << 42
)

// A table maps numbers to numbers, those of 16 bits quickly. It stores each value plus one.
type table struct {
	pages [256]*[256]uint64
	rest  map[uint64]uint64
}

func (t *table) get(key uint64) (value uint64, ok bool) {
	if key > 0xFFFF {
		value = t.rest[key]
	} else if page := t.pages[key>>8]; page != nil {
		value = page[byte(key)]
	}
	return value - 1, value != 0
}

func (t *table) store(key, stored uint64) {
	if key > 0xFFFF {
		t.rest[key] = stored
		return
	}
	if t.pages[key>>8] == nil {
		t.pages[key>>8] = new([256]uint64)
	}
	t.pages[key>>8][byte(key)] = stored
}

func (t *table) all() iter.Seq2[uint64, uint64] {
	return func(yield func(key, value uint64) bool) {
		for key := range uint64(0x10000) {
			if value, ok := t.get(key); ok && !yield(key, value) {
				return
			}
		}
		for key, stored := range t.rest {
			if stored != 0 && !yield(key, stored-1) {
				return
			}
		}
	}
}

// change applies the list of changes that data starts with, and returns what follows it.
func (t *table) change(data []byte) []byte {
	count, n := binary.Uvarint(data)
	data = data[n:]
	keys := make([]uint64, count)
	var key, stored uint64
	for i := range keys {
		step, n := binary.Uvarint(data)
		key, data = key+step, data[n:]
		keys[i] = key
	}
	for _, key := range keys {
		step, n := binary.Varint(data)
		stored, data = stored+uint64(step), data[n:]
		t.store(key, stored)
	}
	return data
}

type tables struct {
	decoding, encoding table
	startsPair         table // the code points that make one code with some second one
}

func loadTables(name string) *tables {
	t := new(tables)
	t.decoding.rest, t.encoding.rest = map[uint64]uint64{}, map[uint64]uint64{}
	encodingChanges := loadDecoding(&t.decoding, name)
	for code, text := range t.decoding.all() {
		if other, taken := t.encoding.get(text); text&markMask == 0 && (!taken || code < other) {
			t.encoding.store(text, code+1)
			if first := text >> runeBits; first != 0 {
				t.startsPair.store(first, 1)
			}
		}
	}
	t.encoding.change(encodingChanges)
	return t
}

func loadDecoding(t *table, name string) (rest []byte) {
	file, err := tableFiles.Open("tables/" + name + ".bin")
	if err == nil {
		rest, err = io.ReadAll(flate.NewReader(file))
	}
	if err != nil {
		panic(err) // the file is part of the program
	}
	base, rest, _ := bytes.Cut(rest, []byte("\n"))
	if len(base) > 0 {
		loadDecoding(t, string(base))
	}
	return t.change(rest)
}
