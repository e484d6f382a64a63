package bytecode

import (
	"encoding/binary"
	"hash/crc32"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"github.com/taipan-py/taipan/internal/constant"
)

// sample is "while a: b = a.name", under a handler that returns b.
func sample() *Code {
	code := &Code{
		Name: "f", QualName: "C.f", Filename: "sample.py", FirstLine: 3, ArgCount: 1, NumRegisters: 3,
		Variables: []Variable{{"a", Local}, {"b", Local}},
		Instrs: []Instr{
			{Op: Enter},
			{Op: JumpIf, A: 0, B: 2},
			{Op: LoadAttr, A: 1, B: 0},
			{Op: Loop, B: 3},
			{Op: Return, A: ConstBit},
			{Op: Return, A: 1},
		},
		Consts: []any{constant.Tuple{
			constant.None{}, constant.Ellipsis{}, true, int64(-5), new(big.Int).Lsh(big.NewInt(-1), 80),
			1.5, 2i, "text", constant.Bytes("\x00"), constant.FrozenSet{false},
		}},
		Names:    []string{"name"},
		Handlers: []Handler{{Start: 2, End: 3, Target: 5, Register: 2}},
	}
	code.Positions = []Position{{3, 3, 0, 0}, {4, 4, 10, 11}, {2, 5, 300, 4}, {2, 5, 300, 4}, noPosition, {4, 4, -1, -1}}
	return code
}

func TestLiveness(t *testing.T) {
	live := Liveness(sample())
	// The handler keeps b alive around the loop, although the loop only writes it.
	for pc, want := range [][3]bool{{true, true}, {true, true}, {true, true}, {true, true}, {}, {false, true}} {
		if got := [3]bool{live.Live(pc, 0), live.Live(pc, 1), live.Live(pc, 2)}; got != want {
			t.Errorf("at %d: got %v, want %v", pc, got, want)
		}
	}
}

func TestVerify(t *testing.T) {
	if err := Verify(sample()); err != nil {
		t.Fatal(err)
	}
	for name, damage := range map[string]func(*Code){
		"register":     func(c *Code) { c.Instrs[2].A = 3 },
		"constant":     func(c *Code) { c.Instrs[4].A = ConstBit | 1 },
		"name":         func(c *Code) { c.Names = nil },
		"jump":         func(c *Code) { c.Instrs[1].B = 4 },
		"end":          func(c *Code) { c.Instrs[5].Op = Nop },
		"handler":      func(c *Code) { c.Handlers[0].Target = 1 },
		"cell":         func(c *Code) { c.Instrs[2].Op = LoadCell },
		"yield":        func(c *Code) { c.Instrs[2] = Instr{Op: Yield, C: NoRegister} },
		"unset":        func(c *Code) { c.Instrs[2].B = 2 },
		"into a loop":  func(c *Code) { c.Instrs[1].B, c.Instrs[3].B = 1, 2 },
		"no positions": func(c *Code) { c.Positions = nil },
	} {
		code := sample()
		if damage(code); Verify(code) == nil {
			t.Errorf("%s: the fault was not found", name)
		}
	}
}

func TestEncoding(t *testing.T) {
	outer := sample()
	outer.Consts = append(outer.Consts, sample())
	data, err := Encode(nil, outer)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := Decode(data)
	if err != nil || decoded.Load() != nil {
		t.Fatal(err)
	}
	inner := decoded.Consts[1].(*Code)
	if inner.Instrs != nil {
		t.Error("a nested body was decoded before it was needed")
	}
	if got, err := inner.Clone(); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v, %v", got, err)
	}
	if renamed, _ := decoded.Renamed("other.py").Clone(); renamed.Consts[1].(*Code).Filename != "other.py" {
		t.Error("nested code kept its file name")
	}

	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 0x55
		if _, err := Decode(damaged); err == nil {
			t.Errorf("damage at %d was not found", i)
		}
		if _, err := Decode(data[:i]); err == nil {
			t.Errorf("a cut at %d was not found", i)
		}
		// Damage that the checksum misses gives an error or other code, and never a panic.
		body := len(signature) + 4
		binary.LittleEndian.PutUint32(damaged[len(signature):], crc32.ChecksumIEEE(damaged[body:]))
		if code, err := Decode(damaged); err == nil && Verify(code) == nil && Disassemble(code) == "" {
			t.Errorf("damage at %d gave code that cannot be listed", i)
		}
	}
}
