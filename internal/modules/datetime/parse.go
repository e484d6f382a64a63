package datetime

import (
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// scanner reads ISO 8601. Once it has failed it stays so, and what it returns means nothing.
type scanner struct {
	rest   string
	failed bool
}

func isDigitAt(text string, i int) bool { return i < len(text) && text[i]-'0' < 10 }

func (s *scanner) digits(count int) (n int) {
	for i := range count {
		if !isDigitAt(s.rest, i) {
			s.failed = true
			return 0
		}
		n = 10*n + int(s.rest[i]-'0')
	}
	s.rest = s.rest[count:]
	return n
}

func (s *scanner) accept(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// separator reads mark if the text is in the extended format, and fails if that is not consistent.
func (s *scanner) separator(mark string, extended bool) {
	if s.accept(mark) != extended {
		s.failed = true
	}
}

func (s *scanner) done() bool { return !s.failed && s.rest == "" }

func parseDay(t *Thread, text string) (d day, ok bool) {
	s := scanner{rest: text}
	d.year = s.digits(4)
	extended := s.accept("-")
	if !s.accept("W") {
		d.month = s.digits(2)
		s.separator("-", extended)
		d.day = s.digits(2)
		return d, s.done()
	}
	week, weekday := s.digits(2), 1
	if s.rest != "" {
		s.separator("-", extended)
		weekday = s.digits(1)
	}
	d, err := dayOfISOWeek(t, d.year, week, weekday)
	return d, s.done() && err == nil
}

// parseClock reads HH[:MM[:SS[.fff]]], with or without the colons.
func parseClock(text string) (c timeOfDay, ok bool) {
	s := scanner{rest: text}
	c.hour = s.digits(2)
	extended := strings.HasPrefix(s.rest, ":")
	for _, field := range [...]*int{&c.minute, &c.second} {
		if s.rest != "" {
			s.separator(":", extended)
			*field = s.digits(2)
		}
	}
	if s.accept(".") || s.accept(",") {
		fraction := s.rest
		s.rest = strings.TrimLeft(s.rest, "0123456789")
		c.micro = (&scanner{rest: fraction + "000000"}).digits(6)
		s.failed = s.failed || fraction == ""
	}
	return c, s.done()
}

func parseTime(t *Thread, text string) (c timeOfDay, ok bool, err error) {
	end := strings.IndexAny(text, "Z+-")
	if end < 0 {
		end = len(text)
	}
	c, ok = parseClock(text[:end])
	switch zone := text[end:]; {
	case zone == "" || !ok:
		c.zone = object.None
	case zone[0] == 'Z':
		c.zone, ok = utc, zone == "Z"
	default:
		var offset timeOfDay
		if offset, ok = parseClock(zone[1:]); ok {
			micros := offset.micros()
			if zone[0] == '-' {
				micros = -micros
			}
			c.zone, err = newTimezone(t, timezoneType, span{micros: micros}.object(t), Value{})
		}
	}
	return c, ok, err
}

// endOfDay turns 24:00 into 00:00, and reports whether it did.
func (c *timeOfDay) endOfDay(t *Thread) (bool, error) {
	if c.hour != 24 {
		return false, nil
	}
	if c.hour = 0; c.micros() != 0 {
		return false, t.Raise(object.ValueError, "minute, second, and microsecond must be 0 when hour is 24")
	}
	return true, nil
}

// dateLength says where the date ends. Any character may follow it, even a digit or a hyphen, which
// makes week dates ambiguous.
func dateLength(text string) int {
	switch {
	case len(text) <= 8:
		return len(text)
	case text[4:6] == "-W":
		if text[8] != '-' || isDigitAt(text, 10) {
			return 8
		}
		return 10
	case text[4] == '-':
		return 10
	case text[4] != 'W':
		return 8
	}
	end := 7
	for isDigitAt(text, end) {
		end++
	}
	if end < 9 {
		return end
	}
	return 7 + end%2 // a time has an even number of digits
}

// Parse a date, a time or both, in most of the formats of ISO 8601.
//
//taipan:classmethod dateType.fromisoformat(object, /)
//taipan:classmethod dateTimeType.fromisoformat(object, /)
//taipan:classmethod timeType.fromisoformat(object, /)
func fromISOFormat(t *Thread, cls *object.Type, v Value) (_ Value, err error) {
	if v.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "fromisoformat: argument must be str")
	}
	text, m, ok := v.Str().String(), moment{timeOfDay: timeOfDay{zone: object.None}}, false
	switch cls.Native {
	case dateType:
		m.day, ok = parseDay(t, text)
	case timeType:
		m.timeOfDay, ok, err = parseTime(t, strings.TrimPrefix(text, "T"))
	default:
		end := min(dateLength(text), len(text))
		if m.day, ok = parseDay(t, text[:end]); ok && end < len(text) {
			_, size := wtf8.DecodeRune(text[end:])
			m.timeOfDay, ok, err = parseTime(t, text[end+size:])
		}
	}
	if !ok {
		return Value{}, t.Raise(object.ValueError, "Invalid isoformat string: %s", t.ReprText(v))
	}
	var nextDay bool
	if err == nil {
		nextDay, err = m.endOfDay(t)
	}
	switch {
	case err != nil:
		return Value{}, err
	case cls.Native == dateType:
		return m.day.as(t, cls)
	case cls.Native == timeType:
		return m.timeOfDay.as(t, cls)
	case nextDay && m.day.check(t) == nil:
		m.day = dayOfOrdinal(m.ordinal() + 1)
	}
	return m.as(t, cls)
}
