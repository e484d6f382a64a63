package localtime

import (
	"strconv"
	"strings"
	"time"

	"github.com/taipan-py/taipan/internal/arith"
)

// MaxGrowth bounds the result's size, as a multiple of the format's. Beyond it, Python gives "".
const MaxGrowth = 256

// directive is the flags and width between a % and its letter.
type directive struct {
	pad            byte // one of "_-0", or zero for the letter's own
	upper, swapped bool
	width          int
}

// Format is strftime. Month and Weekday must be in range.
func (f *Fields) Format(format string) string {
	limit := max(MaxGrowth*len(format), 1024)
	text := make([]byte, 0, 64)
	for {
		literal, rest, found := strings.Cut(format, "%")
		if text = append(text, literal...); !found {
			return string(text)
		}
		d, size := parseDirective(rest)
		if len(text)+d.width > limit {
			return ""
		}
		known := false
		if size < len(rest) {
			text, known = f.appendField(text, d, rest[size])
		}
		if known {
			size++
		} else {
			text = append(append(text, '%'), rest[:size]...)
		}
		format = rest[size:]
	}
}

func parseDirective(text string) (d directive, size int) {
	for ; size < len(text) && strings.IndexByte("_-0^#", text[size]) >= 0; size++ {
		switch text[size] {
		case '^':
			d.upper = true
		case '#':
			d.swapped = true
		default:
			d.pad = text[size]
		}
	}
	for ; size < len(text) && text[size]-'0' < 10; size++ {
		d.width = min(10*d.width+int(text[size]-'0'), 1<<40)
	}
	if size < len(text) && (text[size] == 'E' || text[size] == 'O') { // the C locale has no alternatives
		size++
	}
	return d, size
}

func (f *Fields) appendField(text []byte, d directive, letter byte) ([]byte, bool) {
	if n, width, pad := f.number(letter); width > 0 {
		return d.appendNumber(text, n, width, pad), true
	}
	var word string
	switch weekday, month := time.Weekday((f.Weekday+1)%7), time.Month(f.Month); letter {
	case 'a':
		word = weekday.String()[:3]
	case 'A':
		word = weekday.String()
	case 'b', 'h':
		word = month.String()[:3]
	case 'B':
		word = month.String()
	case 'p', 'P':
		if word = "AM"; f.Hour >= 12 {
			word = "PM"
		}
	case 'Z':
		word = f.Zone
	case 'z':
		if f.IsDST < 0 {
			return text, true
		}
		sign, minutes := byte('+'), f.Offset/60
		if f.Offset < 0 {
			sign, minutes = '-', -minutes
		}
		return d.appendNumber(append(text, sign), minutes/60*100+minutes%60, 4, '0'), true
	case 'n':
		word = "\n"
	case 't':
		word = "\t"
	case '%':
		word = "%"
	default:
		expansion := expansionOf(letter)
		if expansion == "" {
			return text, false
		}
		word, d.swapped = f.Format(expansion), false
	}
	if letter == 'P' || d.swapped && (letter == 'p' || letter == 'Z') {
		word = strings.ToLower(word)
	} else if d.upper || d.swapped {
		word = strings.ToUpper(word)
	}
	return append(appendPadding(text, d.pad, d.width-len(word)), word...), true
}

func expansionOf(letter byte) string {
	switch letter {
	case 'c':
		return "%a %b %e %H:%M:%S %Y"
	case 'D', 'x':
		return "%m/%d/%y"
	case 'F':
		return "%Y-%m-%d"
	case 'r':
		return "%I:%M:%S %p"
	case 'R':
		return "%H:%M"
	case 'T', 'X':
		return "%H:%M:%S"
	}
	return ""
}

// number returns a numeric field with its usual width and padding. The width is zero for other letters.
func (f *Fields) number(letter byte) (n, width int, pad byte) {
	switch sundayBased := (f.Weekday + 1) % 7; letter {
	case 'C':
		return int(arith.FloorDiv(int64(f.Year), 100)), 1, '0'
	case 'd':
		return f.Day, 2, '0'
	case 'e':
		return f.Day, 2, '_'
	case 'g':
		year, _ := f.isoWeek()
		return int(arith.Mod(int64(year), 100)), 2, '0'
	case 'G':
		year, _ := f.isoWeek()
		return year, 1, '0'
	case 'H':
		return f.Hour, 2, '0'
	case 'I':
		return (f.Hour+11)%12 + 1, 2, '0'
	case 'j':
		return f.YearDay, 3, '0'
	case 'k':
		return f.Hour, 2, '_'
	case 'l':
		return (f.Hour+11)%12 + 1, 2, '_'
	case 'm':
		return f.Month, 2, '0'
	case 'M':
		return f.Minute, 2, '0'
	case 's':
		return int(f.Join(Zone())), 1, '_'
	case 'S':
		return f.Second, 2, '0'
	case 'u':
		return f.Weekday + 1, 1, '0'
	case 'U':
		return (f.YearDay + 6 - sundayBased) / 7, 2, '0'
	case 'V':
		_, week := f.isoWeek()
		return week, 2, '0'
	case 'w':
		return sundayBased, 1, '0'
	case 'W':
		return (f.YearDay + 6 - f.Weekday) / 7, 2, '0'
	case 'y':
		return int(arith.Mod(int64(f.Year), 100)), 2, '0'
	case 'Y':
		return f.Year, 1, '0'
	}
	return 0, 0, 0
}

// isoWeek returns the year and the week of the Thursday in this week.
func (f *Fields) isoWeek() (year, week int) {
	thursday := time.Date(f.Year, time.January, f.YearDay+3-f.Weekday, 0, 0, 0, 0, time.UTC)
	return thursday.Year(), (thursday.YearDay() + 6) / 7
}

func (d directive) appendNumber(text []byte, n, width int, pad byte) []byte {
	if d.pad != 0 {
		pad = d.pad
	}
	if width = max(width, d.width); pad == '-' {
		width = d.width
	}
	digits := strconv.AppendInt(make([]byte, 0, 20), int64(n), 10)
	missing := width - len(digits)
	if n < 0 && pad == '0' {
		text, digits = append(text, '-'), digits[1:]
	}
	return append(appendPadding(text, pad, missing), digits...)
}

func appendPadding(text []byte, pad byte, n int) []byte {
	if pad != '0' {
		pad = ' '
	}
	for range n {
		text = append(text, pad)
	}
	return text
}
