package datetime

import (
	"fmt"
	"time"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/localtime"
	"github.com/taipan-py/taipan/internal/modules/clock"
	"github.com/taipan-py/taipan/internal/object"
)

// day is a day of the calendar.
type day struct{ year, month, day int }

type date struct {
	object.Header
	day
}

const (
	epochOrdinal = 719_163 // of 1970-01-01
	maxOrdinal   = 3_652_059
)

func (d day) midnightUTC() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

func (d day) ordinal() int { return int(d.midnightUTC().Unix()/secondsPerDay) + epochOrdinal }

func dayOfOrdinal(ordinal int) day {
	year, month, n := time.Unix(int64(ordinal-epochOrdinal)*secondsPerDay, 0).UTC().Date()
	return day{year, int(month), n}
}

// key orders days.
func (d day) key() int { return d.year<<16 | d.month<<8 | d.day }

func (d day) check(t *Thread) error {
	switch {
	case d.year < minYear || d.year > maxYear:
		return t.Raise(object.ValueError, "year must be in %d..%d, not %d", minYear, maxYear, d.year)
	case d.month < 1 || d.month > 12:
		return t.Raise(object.ValueError, "month must be in 1..12, not %d", d.month)
	case d.day < 1 || d.day > 28:
		if last := (day{d.year, d.month + 1, 0}).midnightUTC().Day(); d.day < 1 || d.day > last {
			return t.Raise(object.ValueError, "day %d must be in range 1..%d for month %d in year %d", d.day, last, d.month, d.year)
		}
	}
	return nil
}

func (d day) shifted(t *Thread, days int64) (day, error) {
	if n := int64(d.day) + days; n >= 1 && n <= 28 {
		return day{d.year, d.month, int(n)}, nil
	}
	ordinal := int64(d.ordinal()) + days
	if ordinal < 1 || ordinal > maxOrdinal {
		return d, t.Raise(object.OverflowError, "date value out of range")
	}
	return dayOfOrdinal(int(ordinal)), nil
}

func (d day) object(t *Thread, cls *object.Type) Value {
	result := object.New[date](t, cls)
	result.day = d
	return result.Value()
}

// as returns cls(year, month, day).
func (d day) as(t *Thread, cls *object.Type) (Value, error) {
	if cls != dateType {
		return t.Call(cls.Value(), object.NewInt(d.year), object.NewInt(d.month), object.NewInt(d.day))
	}
	if err := d.check(t); err != nil {
		return Value{}, err
	}
	return d.object(t, cls), nil
}

func (d day) state() []byte {
	return []byte{byte(d.year >> 8), byte(d.year), byte(d.month), byte(d.day)}
}

func dayOfState(state string) day {
	return day{int(state[0])<<8 | int(state[1]), int(state[2] & 0x7f), int(state[3])}
}

func isMonth(n int) bool { return n >= 1 && n <= 12 }

var dateSignature = object.Signature{Name: "function", Params: []string{"year", "month", "day"}, Positional: 3, Required: 0b111}

//taipan:slot dateType.New
func newDate(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if args.Len() == 1 {
		if state, err := pickledState(t, "date", args.At(0), 4, 2, isMonth); err != nil {
			return Value{}, err
		} else if state != "" {
			return dayOfState(state).object(t, cls), nil
		}
	}
	var given [3]Value
	var d day
	_, err := dateSignature.Bind(t, args, given[:])
	if err == nil {
		err = d.set(t, given[0], given[1], given[2])
	}
	if err == nil {
		err = d.check(t)
	}
	if err != nil {
		return Value{}, err
	}
	return d.object(t, cls), nil
}

func (d *day) set(t *Thread, year, month, n Value) error {
	return fields(t, []*int{&d.year, &d.month, &d.day}, year, month, n)
}

// Return a date with some fields changed.
//
//taipan:def dateType.replace(year=?, month=?, day=?)
//taipan:def dateType.__replace__(year=?, month=?, day=?)
func (d *date) replace(t *Thread, year, month, n Value) (Value, error) {
	changed := d.day
	if err := changed.set(t, year, month, n); err != nil {
		return Value{}, err
	}
	return changed.as(t, d.Type())
}

// Return the local date or time now.
//
//taipan:classmethod dateType.today()
func today(t *Thread, cls *object.Type) (Value, error) {
	now, err := t.ImportFrom("time", "time")
	if err == nil {
		now, err = t.Call(now)
	}
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(cls.Value(), object.Intern("fromtimestamp"), now)
}

// Return the local date at a number of seconds since 1970.
//
//taipan:classmethod dateType.fromtimestamp(timestamp, /)
func dateFromTimestamp(t *Thread, cls *object.Type, timestamp Value) (Value, error) {
	seconds, err := clock.Timestamp(t, timestamp)
	if err != nil {
		return Value{}, err
	}
	f, err := clock.Split(t, seconds, localtime.Zone())
	if err != nil {
		return Value{}, err
	}
	return day{f.Year, f.Month, f.Day}.as(t, cls)
}

// Return the date with this number, where 1 is January 1 of year 1.
//
//taipan:classmethod dateType.fromordinal(ordinal, /)
func fromOrdinal(t *Thread, cls *object.Type, ordinal int32) (Value, error) {
	if ordinal < 1 {
		return Value{}, t.Raise(object.ValueError, "ordinal must be >= 1")
	}
	return dayOfOrdinal(int(ordinal)).as(t, cls)
}

// Return the date in an ISO year and week.
//
//taipan:classmethod dateType.fromisocalendar(year, week, day)
func fromISOCalendar(t *Thread, cls *object.Type, year, week, weekday Value) (Value, error) {
	var iso day
	if err := iso.set(t, year, week, weekday); object.IsError(err, object.OverflowError) {
		return Value{}, t.Raise(object.ValueError, "ISO calendar component out of range")
	} else if err != nil {
		return Value{}, err
	}
	d, err := dayOfISOWeek(t, iso.year, iso.month, iso.day)
	if err != nil {
		return Value{}, err
	}
	return d.as(t, cls)
}

func dayOfISOWeek(t *Thread, year, week, weekday int) (day, error) {
	anchor := day{year, 1, 4} // always in week 1
	if err := anchor.check(t); err != nil {
		return anchor, err
	}
	if _, last := (day{year, 12, 28}).midnightUTC().ISOWeek(); week < 1 || week > last {
		return anchor, t.Raise(object.ValueError, "Invalid week: %d", week)
	}
	if weekday < 1 || weekday > 7 {
		return anchor, t.Raise(object.ValueError, "Invalid weekday: %d (range is [1, 7])", weekday)
	}
	return dayOfOrdinal(anchor.ordinal() - anchor.weekday() + 7*(week-1) + weekday - 1), nil
}

func (d day) weekday() int { return (int(d.midnightUTC().Weekday()) + 6) % 7 }

//taipan:get dateType.year
func (d *date) getYear() int { return d.year }

//taipan:get dateType.month
func (d *date) getMonth() int { return d.month }

//taipan:get dateType.day
func (d *date) getDay() int { return d.day.day }

// Return the number of the day, where 1 is January 1 of year 1.
//
//taipan:def dateType.toordinal()
func (d *date) toOrdinal() int { return d.ordinal() }

// Return the day of the week, from 0 for Monday.
//
//taipan:def dateType.weekday()
func (d *date) getWeekday() int { return d.weekday() }

// Return the day of the week, from 1 for Monday.
//
//taipan:def dateType.isoweekday()
func (d *date) isoWeekday() int { return d.weekday() + 1 }

// Return the date as YYYY-MM-DD.
//
//taipan:def dateType.isoformat()
func (d *date) isoFormat() Value { return object.NewStrFromBytes(d.appendISO(make([]byte, 0, 16))) }

// Return the date as a struct_time.
//
//taipan:def dateType.timetuple()
func (d *date) timeTuple(t *Thread) Value { return moment{day: d.day}.structTime(t, -1) }

// Return the date as time.ctime() would.
//
//taipan:def dateType.ctime()
func (d *date) ctime() string { return moment{day: d.day}.ctime() }

// Format the object as time.strftime() does, with %f, %z, %:z and %Z.
//
//taipan:def dateType.strftime(format)
func (d *date) strftime(t *Thread, format string) (Value, error) {
	tuple, err := t.CallMethod(d.Value(), object.Intern("timetuple"))
	if err != nil {
		return Value{}, err
	}
	c := timeOfDay{zone: object.None}
	if both := asDateTime(d.Value()); both != nil {
		c = both.timeOfDay
	}
	return c.strftime(t, format, tuple, d.Value())
}

// Return the state for pickling.
//
//taipan:def dateType.__reduce__()
func (d *date) reduce() Value {
	return object.Reduction(d.Type().Value(), Value{}, object.WrapBytes(d.state()))
}

//taipan:slot dateType.Repr
func (d *date) repr() Value {
	return object.NewStr(callText(d.Value(), 3, d.year, d.month, d.day.day) + ")")
}

//taipan:slot dateType.Hash
func (d *date) hash() int64 { return int64(object.HashText(object.ViewString(d.state()))) }

// plainDate returns v if it is a date but not a datetime.
func plainDate(v Value) *date {
	if v.Type().Native == dateType {
		return object.Cast[date](v)
	}
	return nil
}

//taipan:slot dateType.Compare
func (d *date) compare(operand Value, op bytecode.CompareOp) Value {
	if other := plainDate(operand); other != nil && plainDate(d.Value()) != nil {
		return object.NewBool(op.Holds(d.key() - other.key()))
	}
	return object.NotImplemented
}

func (d *date) plusDays(t *Thread, days int64) (Value, error) {
	result, err := d.shifted(t, days)
	if err != nil {
		return Value{}, err
	}
	return result.as(t, d.Type())
}

//taipan:slot dateType.Binary[Add]
//taipan:slot dateType.Reflected[Add]
func (d *date) add(t *Thread, operand Value) (Value, error) {
	if other := asDelta(operand); other != nil && plainDate(d.Value()) != nil {
		return d.plusDays(t, other.days)
	}
	return object.NotImplemented, nil
}

//taipan:slot dateType.Binary[Sub]
func subtractDate(t *Thread, left, right Value) (Value, error) {
	switch d := plainDate(left); {
	case d != nil && plainDate(right) != nil:
		return span{days: int64(d.ordinal() - plainDate(right).ordinal())}.object(t), nil
	case d != nil && asDelta(right) != nil:
		return d.plusDays(t, -asDelta(right).days)
	}
	return object.NotImplemented, nil
}

//taipan:slot dateType.Reflected[Sub]
func subtractFromDate(t *Thread, right, left Value) (Value, error) {
	return subtractDate(t, left, right)
}

var isoDateType = object.NewType(object.TypeSpec{Name: "datetime.IsoCalendarDate", Base: object.TupleType, Doc: "An ISO year, week and weekday."})

// Return the ISO year, week and weekday.
//
//taipan:def dateType.isocalendar()
func (d *date) isoCalendar(t *Thread) *object.Tuple {
	year, week := d.midnightUTC().ISOWeek()
	return newISODate(t, isoDateType, year, week, d.isoWeekday())
}

//taipan:new isoDateType(year, week, weekday)
func newISODate(t *Thread, cls *object.Type, year, week, weekday int) *object.Tuple {
	result := object.AllocTupleOf(t, cls, 3, 0)
	copy(result.Items(), []Value{object.NewInt(year), object.NewInt(week), object.NewInt(weekday)})
	return result
}

//taipan:get isoDateType.year
func isoYear(iso *object.Tuple) Value { return iso.Items()[0] }

//taipan:get isoDateType.week
func isoWeek(iso *object.Tuple) Value { return iso.Items()[1] }

//taipan:get isoDateType.weekday
func isoWeekday(iso *object.Tuple) Value { return iso.Items()[2] }

//taipan:slot isoDateType.Repr
func isoRepr(t *Thread, iso *object.Tuple) Value {
	return object.NewStr(fmt.Sprintf("%s(year=%s, week=%s, weekday=%s)", isoDateType.Name(), t.ReprText(isoYear(iso)), t.ReprText(isoWeek(iso)), t.ReprText(isoWeekday(iso))))
}

// Pickle as a plain tuple.
//
//taipan:def isoDateType.__reduce__()
func isoReduce(iso *object.Tuple) Value {
	return object.Reduction(object.TupleType.Value(), Value{}, object.NewTuple(iso.Items()...).Value())
}
