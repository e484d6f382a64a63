package datetime

import (
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

// appendDigits appends a prefix, and n with zeros in front.
func appendDigits(text []byte, prefix string, n, width int) []byte {
	digits := strconv.AppendInt(make([]byte, 0, 20), int64(n), 10)
	return append(append(append(text, prefix...), "000000"[:max(width-len(digits), 0)]...), digits...)
}

func (d day) appendISO(text []byte) []byte {
	return appendDigits(appendDigits(appendDigits(text, "", d.year, 4), "-", d.month, 2), "-", d.day, 2)
}

func appendOffset(text []byte, micros int64, separator string) []byte {
	if micros == noOffset {
		return text
	}
	sign := "+"
	if micros < 0 {
		sign, micros = "-", -micros
	}
	var c timeOfDay
	c.setMicros(micros)
	text = appendDigits(appendDigits(text, sign, c.hour, 2), separator, c.minute, 2)
	if c.second != 0 || c.micro != 0 {
		text = appendDigits(text, separator, c.second, 2)
	}
	if c.micro != 0 {
		text = appendDigits(text, ".", c.micro, 6)
	}
	return text
}

// finishISO appends the time and offset of a time or datetime, and returns the str.
func finishISO(t *Thread, text []byte, self Value, precision string) (Value, error) {
	c := timeOf(self)
	text = appendDigits(text, "", c.hour, 2)
	hours := len(text)
	text = appendDigits(appendDigits(text, ":", c.minute, 2), ":", c.second, 2)
	switch {
	case precision == "hours":
		text = text[:hours]
	case precision == "minutes":
		text = text[:hours+3]
	case precision == "milliseconds":
		text = appendDigits(text, ".", c.micro/1000, 3)
	case precision == "microseconds" || precision == "auto" && c.micro != 0:
		text = appendDigits(text, ".", c.micro, 6)
	case precision != "seconds" && precision != "auto":
		if strings.ToValidUTF8(precision, "") != precision {
			return builtins.EncodeUTF8(t, object.NewStr(precision).Str(), "strict")
		}
		return Value{}, t.Raise(object.ValueError, "Unknown timespec value")
	}
	offset, err := offsetOf(t, self)
	return object.NewStrFromBytes(appendOffset(text, offset, ":")), err
}

// Return the time as HH:MM:SS, with microseconds and an offset if it has them.
//
//taipan:def timeType.isoformat(timespec='auto')
func timeISOFormat(t *Thread, self Value, precision string) (Value, error) {
	return finishISO(t, make([]byte, 0, 48), self, precision)
}

// Return the date, sep and the time, as ISO 8601 has them.
//
//taipan:def dateTimeType.isoformat(sep='T', timespec='auto')
func (d *dateTime) isoFormat(t *Thread, separator Value, precision string) (Value, error) {
	s := separator.Str()
	if s == nil {
		return Value{}, t.Raise(object.TypeError, "isoformat() argument 1 must be a unicode character, not %s", separator.TypeName())
	}
	if s.Len() != 1 {
		return Value{}, t.Raise(object.TypeError, "isoformat() argument 1 must be a unicode character, not a string of length %d", s.Len())
	}
	return finishISO(t, append(d.appendISO(make([]byte, 0, 64)), s.String()...), d.Value(), precision)
}

// strftime fills in what a time tuple cannot say, and leaves the rest to time.strftime.
func (c *timeOfDay) strftime(t *Thread, format string, tuple, when Value) (Value, error) {
	text := make([]byte, 0, 64)
	for {
		literal, rest, found := strings.Cut(format, "%")
		if text = append(text, literal...); !found {
			break
		}
		size := min(len(rest), 1)
		if strings.HasPrefix(rest, ":z") {
			size = 2
		}
		switch directive := rest[:size]; directive {
		case "f":
			text = appendDigits(text, "", c.micro, 6)
		case "z", ":z":
			offset, err := askOffset(t, c.zone, nameUTCOffset, when)
			if err != nil {
				return Value{}, err
			}
			text = appendOffset(text, offsetMicros(offset), directive[:size-1])
		case "Z":
			name, err := c.escapedZoneName(t, when)
			if err != nil {
				return Value{}, err
			}
			text = append(text, name...)
		case "Y", "G":
			text = append(append(text, "%04"...), directive...)
		case "C":
			text = append(text, "%02C"...)
		case "F":
			text = append(text, "%04Y-%m-%d"...)
		default:
			text = append(append(text, '%'), directive...)
		}
		format = rest[size:]
	}
	strftime, err := t.ImportFrom("time", "strftime")
	if err != nil {
		return Value{}, err
	}
	return t.Call(strftime, object.NewStrFromBytes(text), tuple)
}

func (c *timeOfDay) escapedZoneName(t *Thread, when Value) (string, error) {
	name, err := askName(t, c.zone, when)
	if name.IsNone() {
		return "", err
	}
	if name, err = t.CallMethod(name, object.Intern("replace"), object.NewASCII("%"), object.NewASCII("%%")); err != nil {
		return "", err
	}
	if name.Str() == nil {
		return "", t.Raise(object.TypeError, "tzname.replace() did not return a string")
	}
	return name.Str().String(), nil
}
