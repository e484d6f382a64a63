package syntax

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\xef\xbb\xbf"

func errSourceTooLarge() *Error {
	return &Error{Class: MemoryError, Msg: "source code is too large to parse"}
}

// prepare returns the source as the scanner needs it: UTF-8 with no null
// bytes, whose lines end with a plain newline.
func prepare(src string, opts *Options) (string, error) {
	if i := strings.IndexByte(src, 0); i >= 0 {
		if !opts.Script {
			return "", &Error{Msg: "source code string cannot contain null bytes", NoLocation: true}
		}
		err := errorAtByte(translateNewlines(src[:i]), "", opts, "source code cannot contain null bytes")
		err.Offset, err.EndOffset = 0, 0
		return "", err
	}
	src = translateNewlines(src)
	if opts.Mode == ModeExec && src != "" && src[len(src)-1] != '\n' {
		src += "\n"
	}
	if opts.Flags&IgnoreCookie == 0 {
		var err error
		if src, err = decode(src, opts); err != nil {
			return "", err
		}
	}
	if len(src) >= math.MaxInt32 {
		return "", errSourceTooLarge()
	}
	return src, nil
}

// SourceLine returns a line of a file's bytes as the parser would read it, and whether there is one.
func SourceLine(src string, number int, opts Options) (string, bool) {
	src, _ = decode(translateNewlines(src), &opts) // What cannot be decoded has no lines.
	for line := range strings.Lines(src) {
		if number--; number == 0 {
			return replaceInvalid(line), true
		}
	}
	return "", false
}

func translateNewlines(src string) string {
	if strings.IndexByte(src, '\r') < 0 {
		return src
	}
	return strings.ReplaceAll(strings.ReplaceAll(src, "\r\n", "\n"), "\r", "\n")
}

// decode converts bytes to UTF-8 as their byte order mark and coding line direct.
func decode(src string, opts *Options) (string, error) {
	src, hasMark := strings.CutPrefix(src, byteOrderMark)
	encoding, number, line := declaredEncoding(src)
	switch {
	case opts.Script && (encoding == "utf-8" || encoding == "" && hasMark):
		return src, nil // Only its names and strings need be UTF-8, and they are checked later.
	case encoding == "" || encoding == "utf-8":
		return src, checkUTF8(src, opts)
	case hasMark:
		return "", &Error{
			Msg: "encoding problem: " + encoding + " with BOM", Filename: opts.Filename,
			Line: number, EndLine: number, EndOffset: len(line), Text: replaceInvalid(line), HasText: true,
		}
	case encoding == "iso-8859-1":
		text := make([]byte, 0, len(src))
		for i := range len(src) {
			text = utf8.AppendRune(text, rune(src[i]))
		}
		return string(text), nil
	}
	err := fmt.Errorf("unknown encoding: %s", encoding)
	if opts.Decode != nil {
		if src, err = opts.Decode(encoding, src); err == nil {
			return src, checkUTF8(src, opts)
		}
	}
	return "", &Error{Msg: err.Error(), Filename: opts.Filename, Offset: -1, NoEnd: true}
}

// declaredEncoding finds a coding line, which is a comment on the first line, or on the
// second if the first has no code.
func declaredEncoding(src string) (encoding string, number int, line string) {
	for number = 1; number <= 2; number++ {
		line, src, _ = strings.Cut(src, "\n")
		rest := strings.TrimLeft(line, " \t\f")
		if rest != "" && rest[0] != '#' {
			break
		}
		for found := true; found; {
			if _, rest, found = strings.Cut(rest, "coding"); rest == "" || rest[0] != ':' && rest[0] != '=' {
				continue
			}
			name := strings.TrimLeft(rest[1:], " \t")
			n := 0
			for n < len(name) && (name[n] < utf8.RuneSelf && isWordByte(name[n]) || name[n] == '-' || name[n] == '.') {
				n++
			}
			if n > 0 {
				return canonicalEncoding(name[:n]), number, line
			}
		}
	}
	return "", 0, ""
}

// canonicalEncoding recognises the spellings of UTF-8 and Latin-1, with suffixes such as Emacs's "-unix".
func canonicalEncoding(name string) string {
	folded := strings.ReplaceAll(strings.ToLower(name), "_", "-") + "-"
	if strings.HasPrefix(folded, "utf-8-") {
		return "utf-8"
	}
	for _, prefix := range [...]string{"latin-1-", "iso-8859-1-", "iso-latin-1-"} {
		if strings.HasPrefix(folded, prefix) {
			return "iso-8859-1"
		}
	}
	return name
}

func checkUTF8(src string, opts *Options) error {
	if utf8.ValidString(src) {
		return nil
	}
	bad := 0
	for {
		r, size := utf8.DecodeRuneInString(src[bad:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		bad += size
	}
	err := errorAtByte(src[:bad], src[bad:], opts, "")
	file := ""
	if opts.Script {
		file = " in file " + opts.Filename
	}
	err.Msg = fmt.Sprintf(`Non-UTF-8 code starting with '\x%02x'%s on line %d, but no encoding declared; `+
		"see https://peps.python.org/pep-0263/ for details", src[bad], file, err.Line)
	return err
}

// errorAtByte returns an error that points at the first byte of after.
func errorAtByte(before, after string, opts *Options, message string) *Error {
	line := strings.Count(before, "\n") + 1
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	offset := utf8.RuneCountInString(before) + 1
	return &Error{
		Msg: message, Filename: opts.Filename, Text: replaceInvalid(before + after), HasText: true,
		Line: line, Offset: offset, EndLine: line, EndOffset: offset,
	}
}

// replaceInvalid puts U+FFFD for each byte that is not UTF-8.
func replaceInvalid(s string) string { return string([]rune(s)) }
