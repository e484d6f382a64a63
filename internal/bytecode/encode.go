package bytecode

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"

	"github.com/taipan-py/taipan/internal/constant"
)

// The encoded form is a signature, a checksum of the rest, and one code. A code is its header,
// then the length of its body and the body, so that a reader can skip what it does not yet need.
// Numbers are varints, and a string is its length and its bytes.
const signature = "tpn\x01"

// The tags of constants.
const (
	tagNone byte = iota
	tagEllipsis
	tagFalse
	tagTrue
	tagInt
	tagBigInt
	tagNegativeBigInt
	tagFloat
	tagComplex
	tagString
	tagBytes
	tagTuple
	tagFrozenSet
	tagCode
)

// Encode appends code to b in the form that Decode reads.
func Encode(b []byte, code *Code) ([]byte, error) {
	if err := loadAll(code); err != nil {
		return nil, err
	}
	b = append(b, signature+"\x00\x00\x00\x00"...)
	start := len(b)
	b = appendCode(b, code, "")
	binary.LittleEndian.PutUint32(b[start-4:], crc32.ChecksumIEEE(b[start:]))
	return b, nil
}

func loadAll(code *Code) error {
	err := code.Load()
	for i := 0; err == nil && i < len(code.Consts); i++ {
		if inner, ok := code.Consts[i].(*Code); ok {
			err = loadAll(inner)
		}
	}
	return err
}

func appendCount(b []byte, n int) []byte     { return binary.AppendUvarint(b, uint64(n)) }
func appendString(b []byte, s string) []byte { return append(appendCount(b, len(s)), s...) }

func appendFloat(b []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(b, math.Float64bits(f))
}

// appendUnless leaves out a string that is the one the reader expects.
func appendUnless(b []byte, s, expected string) []byte {
	if s == expected {
		return append(b, 0)
	}
	return appendString(append(b, 1), s)
}

func appendCode(b []byte, c *Code, outerFilename string) []byte {
	b = appendUnless(b, c.Filename, outerFilename)
	b = appendUnless(appendString(b, c.Name), c.QualName, c.Name)
	b = binary.AppendVarint(b, int64(c.FirstLine))
	for _, n := range [...]int{int(c.Flags), c.ArgCount, c.PosOnlyCount, c.KwOnlyCount, c.NumRegisters, len(c.Variables)} {
		b = appendCount(b, n)
	}
	for _, v := range c.Variables {
		b = appendString(append(b, byte(v.Kind)), v.Name)
	}

	b = append(b, 0, 0, 0, 0)
	start := len(b)
	b = appendCount(b, len(c.Consts))
	for _, value := range c.Consts {
		if inner, ok := value.(*Code); ok {
			b = appendCode(append(b, tagCode), inner, c.Filename)
		} else {
			b = AppendConstant(b, value)
		}
	}
	b = appendCount(b, len(c.Names))
	for _, name := range c.Names {
		b = appendString(b, name)
	}
	b = c.AppendProgram(b)
	binary.LittleEndian.PutUint32(b[start-4:], uint32(len(b)-start))
	return b
}

// AppendProgram appends the instructions, handlers and positions of loaded code. Lines are counted
// from FirstLine.
func (c *Code) AppendProgram(b []byte) []byte {
	b = appendCount(b, len(c.Instrs))
	for _, in := range c.Instrs {
		b = append(b, byte(in.Op), in.X, byte(in.A), byte(in.A>>8), byte(in.B), byte(in.B>>8), byte(in.C), byte(in.C>>8))
	}
	b = appendCount(b, len(c.Handlers))
	for _, h := range c.Handlers {
		for _, n := range [...]uint32{h.Start, h.End, h.Target, uint32(h.Register)} {
			b = appendCount(b, int(n))
		}
	}
	// Each position opens with 0 to repeat the last, 1 for none, or 2 plus the zigzag change of line.
	previous, line := noPosition, int32(c.FirstLine)
	for _, at := range c.Positions {
		switch {
		case at == previous:
			b = append(b, 0)
		case at.Line < 0:
			b = append(b, 1)
		default:
			change := int64(at.Line) - int64(line)
			b = binary.AppendUvarint(b, 2+uint64(change<<1^change>>63))
			for _, n := range [...]int32{at.EndLine - at.Line, at.Col + 1, at.EndCol + 1} {
				b = binary.AppendUvarint(b, uint64(uint32(n)))
			}
			line = at.Line
		}
		previous = at
	}
	return b
}

var noPosition = Position{-1, -1, -1, -1}

// AppendConstant appends the encoding of a constant. Two constants are interchangeable exactly when
// their encodings are equal.
func AppendConstant(b []byte, value constant.Value) []byte {
	sequence := func(tag byte, items []constant.Value) []byte {
		b = appendCount(append(b, tag), len(items))
		for _, item := range items {
			b = AppendConstant(b, item)
		}
		return b
	}
	switch v := value.(type) {
	case constant.None:
		return append(b, tagNone)
	case constant.Ellipsis:
		return append(b, tagEllipsis)
	case bool:
		if v {
			return append(b, tagTrue)
		}
		return append(b, tagFalse)
	case int64:
		return binary.AppendVarint(append(b, tagInt), v)
	case *big.Int:
		tag := tagBigInt
		if v.Sign() < 0 {
			tag = tagNegativeBigInt
		}
		return appendString(append(b, tag), string(v.Bytes()))
	case float64:
		return appendFloat(append(b, tagFloat), v)
	case complex128:
		return appendFloat(appendFloat(append(b, tagComplex), real(v)), imag(v))
	case string:
		return appendString(append(b, tagString), v)
	case constant.Bytes:
		return appendString(append(b, tagBytes), string(v))
	case constant.Tuple:
		return sequence(tagTuple, v)
	case constant.FrozenSet:
		return sequence(tagFrozenSet, v)
	}
	panic(fmt.Sprintf("bytecode: a %T is not a constant", value))
}
