package ucd

import "testing"

func TestNamesRoundTrip(t *testing.T) {
	named := 0
	for r := rune(0); r <= maxRune; r += 7 {
		if name := Current.Name(r); name != "" {
			named++
			if got, ok := Lookup(name); !ok || got != string(r) {
				t.Fatalf("U+%04X is named %q, which looks up as %q", r, name, got)
			}
		}
	}
	if named < 20000 {
		t.Errorf("only %d names", named)
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"latin small letter a":       "a",
		"LINE FEED":                  "\n",
		"HANGUL SYLLABLE GGWEOLH":    "\uafe3",
		"CJK UNIFIED IDEOGRAPH-4E00": "\u4e00",
		"CJK UNIFIED IDEOGRAPH-":     "",
		"KEYCAP DIGIT ONE":           "",
		"ZZZ":                        "",
		"":                           "",
	} {
		if got, ok := Lookup(name); got != want || ok != (want != "") {
			t.Errorf("Lookup(%q) = %+q, want %+q", name, got, want)
		}
	}
	if got, _ := Current.Lookup("KEYCAP DIGIT ONE"); got != "1\ufe0f\u20e3" {
		t.Errorf("named sequence is %+q", got)
	}
}

func TestNormalize(t *testing.T) {
	for s, forms := range map[string][4]string{
		"\u1e9b\u0323":       {"\u1e9b\u0323", "\u017f\u0323\u0307", "\u1e69", "s\u0323\u0307"},
		"\u1100\u1161\u11a8": {"\uac01", "\u1100\u1161\u11a8", "\uac01", "\u1100\u1161\u11a8"},
		"\u212b\xed\xa0\x80": {"\u00c5\xed\xa0\x80", "A\u030a\xed\xa0\x80", "\u00c5\xed\xa0\x80", "A\u030a\xed\xa0\x80"},
	} {
		for form, want := range forms {
			if got := Normalize(Form(form), s); got != want {
				t.Errorf("form %d of %+q is %+q, want %+q", form, s, got, want)
			}
		}
	}
}

func TestAppendCase(t *testing.T) {
	const s = "ΣAΣ. ßİ"
	for c, want := range [...]string{"σaς. ßi̇", "ΣAΣ. SSİ", "ΣAΣ. Ssİ", "σaσ. ssi̇"} {
		var b []byte
		for i := 0; i < len(s); {
			b, i = AppendCase(b, Case(c), s, i)
		}
		if string(b) != want {
			t.Errorf("case %d is %q, want %q", c, b, want)
		}
	}
}
