package numfmt

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		value      any
		spec, want string
	}{
		{1, "٣d", "  1"}, {1234, "08,d", "0,001,234"}, {-255, "#_X", "-0XFF"}, {5, "*^+6d", "**+5**"}, {255, "#012_b", "0b0_1111_1111"},
		{1e16, "", "1e+16"}, {100.0, ".3", "1e+02"}, {10.0, ".3", "10.0"}, {1e-5, "g", "1e-05"}, {1.0, "#g", "1.00000"},
		{-0.001, "z.1f", "0.0"}, {0.256, ".1%", "25.6%"}, {1234.56789, ",.5_f", "1,234.567_89"}, {3.0, "#.0e", "3.e+00"},
		{math.Inf(1), "06,F", "000INF"}, {2i, "", "2j"}, {1 - 2i, ">8", "  (1-2j)"}, {1 + 2i, ".1f", "1.0+2.0j"},
	} {
		spec, err := ParseSpec(c.spec, "number", 0, '>')
		var got []byte
		switch v := c.value.(type) {
		case int:
			got = spec.AppendInt(nil, int64(v))
		case float64:
			got = spec.AppendFloat(nil, v)
		case complex128:
			got = spec.AppendComplex(nil, v)
		}
		if err != nil || string(got) != c.want {
			t.Errorf("format(%v, %q) = %q, %v; want %q", c.value, c.spec, got, err, c.want)
		}
	}
}

func TestFloatsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		f := math.Float64frombits(random.Uint64N(0x7ff << 52))
		if got, _ := ParseFloat(Repr(f)); got != f {
			t.Fatalf("%s reads back as %v", Repr(f), got)
		}
		if got, _ := ParseHex(string(AppendHex(nil, f))); got != f {
			t.Fatalf("%s reads back as %v", AppendHex(nil, f), got)
		}
		f, decimals := float64(random.IntN(1e6))/1000, random.IntN(5)
		if got, want := string(appendFixed(nil, f, decimals)), strconv.FormatFloat(f, 'f', decimals, 64); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestParseInt(t *testing.T) {
	for text, want := range map[string]int64{" -1_0 ": -10, "0x_fF": 255, "0_0": 0, "+0b11": 3} {
		if got, _, err := ParseInt(text, 0, 0); got != want || err != nil {
			t.Errorf("int(%q, 0) = %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "01", "1_", "1__0", "0x", "- 1", "0b2"} {
		if _, _, err := ParseInt(text, 0, 0); err != ErrSyntax {
			t.Errorf("int(%q, 0) gave %v", text, err)
		}
	}
	long := strings.Repeat("123456789", 1000)
	if _, got, _ := ParseInt(long, 10, 0); got.String() != long || CheckDigits(got, 9000) != nil || CheckDigits(got, 8999) == nil {
		t.Error("a long int did not keep its 9,000 digits")
	}
}
