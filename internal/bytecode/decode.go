package bytecode

import (
	"errors"
	"hash/crc32"
	"math"
	"math/big"
	"strings"
	"sync"

	"github.com/taipan-py/taipan/internal/constant"
)

// ErrDamaged reports encoded code that Encode did not write.
var ErrDamaged = errors.New("damaged or foreign bytecode")

// encodedBody is the part of a decoded code that waits for Load.
type encodedBody struct {
	once sync.Once
	data string
	err  error
}

// Decode reads what Encode wrote. It decodes only the header: a body waits for Load, and most are
// never needed. The result shares one copy of data.
func Decode(data []byte) (*Code, error) { return DecodeShared(string(data), data) }

// DecodeShared is Decode without the copy, for a caller that has the same bytes as a string too.
func DecodeShared(text string, data []byte) (*Code, error) {
	r := reader{data: text}
	if !strings.HasPrefix(r.data, signature) {
		return nil, ErrDamaged
	}
	r.take(len(signature))
	if sum := r.fixed(4); r.failed || sum != uint64(crc32.ChecksumIEEE(data[len(data)-len(r.data):])) {
		return nil, ErrDamaged
	}
	code := r.code("")
	if r.failed || r.data != "" {
		return nil, ErrDamaged
	}
	return code, nil
}

// Load decodes the body of code that came from Decode. Call it before reading Instrs, Consts,
// Names, Handlers or Positions. Any number of goroutines may call it, any number of times.
func (c *Code) Load() error {
	body := c.encoded
	if body == nil {
		return nil
	}
	body.once.Do(func() { body.err = c.decodeBody(body.data) })
	return body.err
}

// Clone returns a loaded copy of the code, whose fields the caller may replace. It shares the slices.
func (c *Code) Clone() (*Code, error) {
	if err := c.Load(); err != nil {
		return nil, err
	}
	clone := *c
	clone.encoded = nil
	return &clone, nil
}

// Renamed returns the code as if it had been compiled from another file.
func (c *Code) Renamed(filename string) *Code {
	renamed := &Code{
		Name: c.Name, QualName: c.QualName, Filename: filename, FirstLine: c.FirstLine, Flags: c.Flags,
		ArgCount: c.ArgCount, PosOnlyCount: c.PosOnlyCount, KwOnlyCount: c.KwOnlyCount,
		Variables: c.Variables, NumRegisters: c.NumRegisters,
	}
	if c.encoded != nil {
		renamed.encoded = &encodedBody{data: c.encoded.data}
		return renamed
	}
	renamed.Instrs, renamed.Names, renamed.Handlers, renamed.Positions = c.Instrs, c.Names, c.Handlers, c.Positions
	for _, value := range c.Consts {
		if inner, ok := value.(*Code); ok && inner.Filename == c.Filename {
			value = inner.Renamed(filename)
		}
		renamed.Consts = append(renamed.Consts, value)
	}
	return renamed
}

func (c *Code) decodeBody(data string) error {
	r := reader{data: data}
	c.Consts = make([]any, r.count(1))
	for i := range c.Consts {
		if tag := r.byte(); tag == tagCode {
			c.Consts[i] = r.code(c.Filename)
		} else {
			c.Consts[i] = r.constant(tag, 0)
		}
	}
	c.Names = make([]string, r.count(1))
	for i := range c.Names {
		c.Names[i] = r.string()
	}
	if r.failed {
		return ErrDamaged
	}
	if err := c.SetProgram(r.data); err != nil {
		return err
	}
	return c.CheckOperands()
}

// SetProgram gives code that has its FirstLine what AppendProgram wrote. It checks no operands.
func (c *Code) SetProgram(data string) error {
	const instrSize = 8
	r := reader{data: data}
	c.Instrs = make([]Instr, r.count(instrSize))
	words := r.take(instrSize * len(c.Instrs))
	for i := range c.Instrs {
		w := words[instrSize*i:][:instrSize]
		c.Instrs[i] = Instr{Op(w[0]), w[1], uint16(w[2]) | uint16(w[3])<<8, uint16(w[4]) | uint16(w[5])<<8, uint16(w[6]) | uint16(w[7])<<8}
	}
	c.Handlers = make([]Handler, r.count(4))
	for i := range c.Handlers {
		c.Handlers[i] = Handler{uint32(r.uvarint()), uint32(r.uvarint()), uint32(r.uvarint()), uint16(r.uvarint())}
	}
	c.Positions = make([]Position, len(c.Instrs))
	at, line := noPosition, int32(c.FirstLine)
	for i := range c.Positions {
		if n := r.uvarint(); n == 1 {
			at = noPosition
		} else if n > 1 {
			line += int32(unzigzag(n - 2))
			at = Position{line, line + int32(r.uvarint()), int32(r.uvarint()) - 1, int32(r.uvarint()) - 1}
		}
		c.Positions[i] = at
	}
	if r.failed || r.data != "" {
		return ErrDamaged
	}
	return nil
}

// reader consumes encoded data. Past a fault it returns zeros, so callers check once, at the end.
type reader struct {
	data   string
	failed bool
}

func (r *reader) fail() { r.data, r.failed = "", true }

func (r *reader) take(n int) string {
	if n > len(r.data) {
		r.fail()
		return ""
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if r.data == "" {
		r.fail()
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

func (r *reader) fixed(size int) (n uint64) {
	for i := range size {
		n |= uint64(r.byte()) << (8 * i)
	}
	return n
}

func (r *reader) float() float64 { return math.Float64frombits(r.fixed(8)) }

func (r *reader) uvarint() (n uint64) {
	for shift := 0; shift < 64; shift += 7 {
		b := r.byte()
		if n |= uint64(b&0x7F) << shift; b < 0x80 {
			return n
		}
	}
	r.fail()
	return 0
}

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// count reads how many items follow, each of which takes at least size bytes.
func (r *reader) count(size int) int {
	n := r.uvarint()
	if n > uint64(len(r.data)/size) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *reader) string() string { return r.take(r.count(1)) }

func (r *reader) stringOr(expected string) string {
	if r.byte() == 0 {
		return expected
	}
	return r.string()
}

func (r *reader) code(outerFilename string) *Code {
	both := new(struct {
		Code
		body encodedBody
	})
	c := &both.Code
	c.encoded = &both.body
	c.Filename, c.Name = r.stringOr(outerFilename), r.string()
	c.QualName = r.stringOr(c.Name)
	c.FirstLine, c.Flags = int(unzigzag(r.uvarint())), Flags(r.uvarint())
	for _, field := range [...]*int{&c.ArgCount, &c.PosOnlyCount, &c.KwOnlyCount, &c.NumRegisters} {
		*field = int(uint16(r.uvarint()))
	}
	c.Variables = make([]Variable, r.count(2))
	for i := range c.Variables {
		c.Variables[i].Kind = VariableKind(r.byte())
		c.Variables[i].Name = r.string()
	}
	both.body.data = r.take(int(r.fixed(4)))
	if c.checkHeader() != nil {
		r.fail()
	}
	return c
}

// maxConstantDepth bounds the nesting of tuples, which the decoder follows by recursion.
const maxConstantDepth = 20000

func (r *reader) constant(tag byte, depth int) constant.Value {
	switch tag {
	case tagNone:
		return constant.None{}
	case tagEllipsis:
		return constant.Ellipsis{}
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagInt:
		return unzigzag(r.uvarint())
	case tagBigInt, tagNegativeBigInt:
		n := new(big.Int).SetBytes([]byte(r.string()))
		if tag == tagNegativeBigInt {
			n.Neg(n)
		}
		if !n.IsInt64() {
			return n
		}
	case tagFloat:
		return r.float()
	case tagComplex:
		return complex(r.float(), r.float())
	case tagString:
		return r.string()
	case tagBytes:
		return constant.Bytes(r.string())
	case tagTuple, tagFrozenSet:
		if depth == maxConstantDepth {
			break
		}
		// The slice grows as items arrive: nested counts could each claim all of the data.
		n := r.count(1)
		items := make([]constant.Value, 0, min(n, 16))
		for len(items) < n && !r.failed {
			items = append(items, r.constant(r.byte(), depth+1))
		}
		if tag == tagTuple {
			return constant.Tuple(items)
		}
		return constant.FrozenSet(items)
	}
	r.fail()
	return constant.None{}
}
