package datetime

import (
	"math"
	"time"

	"github.com/taipan-py/taipan/internal/localtime"
	"github.com/taipan-py/taipan/internal/modules/clock"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// moment is a reading of a calendar and a clock.
type moment struct {
	day
	timeOfDay
}

// dateTime starts as a date does.
type dateTime struct {
	object.Header
	moment
}

func asDateTime(v Value) *dateTime {
	if v.Type().Native == dateTimeType {
		return object.Cast[dateTime](v)
	}
	return nil
}

func (m moment) object(t *Thread, cls *object.Type) Value {
	result := object.New[dateTime](t, cls)
	result.moment = m
	return result.Value()
}

func (m moment) checked(t *Thread, cls *object.Type) (Value, error) {
	if err := m.day.check(t); err != nil {
		return Value{}, err
	}
	if err := m.timeOfDay.check(t); err != nil {
		return Value{}, err
	}
	return m.object(t, cls), nil
}

// as returns an instance of cls, which is datetime or a subclass.
func (m moment) as(t *Thread, cls *object.Type) (Value, error) {
	if cls != dateTimeType {
		return m.construct(t, cls, m.year, m.month, m.day.day)
	}
	return m.checked(t, cls)
}

func (m moment) plus(t *Thread, s span) (_ moment, err error) {
	s = s.plus(span{micros: m.micros()})
	m.setMicros(s.micros)
	m.fold = 0
	m.day, err = m.shifted(t, s.days)
	return m, err
}

func (m moment) plusAs(t *Thread, s span, cls *object.Type) (Value, error) {
	m, err := m.plus(t, s)
	if err != nil {
		return Value{}, err
	}
	return m.as(t, cls)
}

// wallSeconds counts from 1970, as if the moment were in UTC.
func (m moment) wallSeconds() int64 { return m.midnightUTC().Unix() + m.micros()/microsPerSecond }

func (m moment) fields(isDST int) localtime.Fields {
	return localtime.Fields{
		Year: m.year, Month: m.month, Day: m.day.day, Hour: m.hour, Minute: m.minute, Second: m.second,
		Weekday: m.weekday(), YearDay: m.midnightUTC().YearDay(), IsDST: isDST,
	}
}

func (m moment) structTime(t *Thread, isDST int) Value {
	return clock.NewStructTime(t, m.fields(isDST))
}

func (m moment) ctime() string {
	f := m.fields(0)
	return f.Format("%a %b %e %H:%M:%S %04Y")
}

var dateTimeSignature = object.Signature{
	Name: "function", Params: []string{"year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo", "fold"},
	Positional: 8, Required: 0b111,
}

//taipan:slot dateTimeType.New
func newDateTime(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if args.Len() <= 2 {
		if state, err := pickledState(t, "datetime", args.At(0), 10, 2, isMonth); err != nil {
			return Value{}, err
		} else if state != "" {
			c, err := timeOfState(t, state[4:], state[2], args.At(1))
			if err != nil {
				return Value{}, err
			}
			return moment{dayOfState(state), c}.object(t, cls), nil
		}
	}
	var given [9]Value
	m := moment{timeOfDay: timeOfDay{zone: object.None}}
	_, err := dateTimeSignature.Bind(t, args, given[:])
	if err == nil {
		err = m.set(t, given[:]...)
	}
	if err != nil {
		return Value{}, err
	}
	return m.checked(t, cls)
}

func (m *moment) set(t *Thread, args ...Value) error {
	if err := m.day.set(t, args[0], args[1], args[2]); err != nil {
		return err
	}
	return m.timeOfDay.set(t, args[3:]...)
}

// Return a datetime with some fields changed.
//
//taipan:def dateTimeType.replace(year=?, month=?, day=?, hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?)
//taipan:def dateTimeType.__replace__(year=?, month=?, day=?, hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?)
func (d *dateTime) replace(t *Thread, year, month, n, hour, minute, second, micro, zone, fold Value) (Value, error) {
	changed := d.moment
	if err := changed.set(t, year, month, n, hour, minute, second, micro, zone, fold); err != nil {
		return Value{}, err
	}
	return changed.as(t, d.Type())
}

// Return a datetime made of a date and a time.
//
//taipan:classmethod dateTimeType.combine(date, time, tzinfo=?)
func combine(t *Thread, cls *object.Type, first, second, zone Value) (Value, error) {
	d, c := object.As[date](first, dateType), object.As[timeObject](second, timeType)
	if d == nil {
		return Value{}, t.Raise(object.TypeError, "combine() argument 1 must be datetime.date, not %s", first.TypeName())
	}
	if c == nil {
		return Value{}, t.Raise(object.TypeError, "combine() argument 2 must be datetime.time, not %s", second.TypeName())
	}
	m := moment{d.day, c.timeOfDay}
	if !zone.IsZero() {
		m.zone = zone
	}
	return m.as(t, cls)
}

// localOffset returns the seconds east of UTC, and the zone's name, at a number of seconds since 1970.
func localOffset(seconds int64) (int64, string) {
	name, offset := time.Unix(seconds, 0).In(localtime.Zone()).Zone()
	return int64(offset), name
}

// localSeconds returns when the local clock reads m. Of two such times, fold picks the later; if the
// clocks skipped it, fold picks the offset from after they did.
func (m moment) localSeconds() int64 {
	wall := m.wallSeconds()
	preferred, _ := localOffset(wall - secondsPerDay)
	other, _ := localOffset(wall + secondsPerDay)
	if m.fold != 0 {
		preferred, other = other, preferred
	}
	between, _ := localOffset(wall - preferred)
	for _, offset := range [...]int64{preferred, between, other} {
		if actual, _ := localOffset(wall - offset); actual == offset {
			return wall - offset
		}
	}
	return wall - preferred
}

// fromSeconds returns the time in a zone, or in local time for None, or as a naive UTC time for zero.
func fromSeconds(t *Thread, cls *object.Type, seconds int64, micro int, zone Value) (Value, error) {
	if err := checkZone(t, zone.OrNone()); err != nil {
		return Value{}, err
	}
	location := time.UTC
	if zone == object.None {
		location = localtime.Zone()
	}
	f, err := clock.Split(t, seconds, location)
	if err != nil {
		return Value{}, err
	}
	m := moment{day{f.Year, f.Month, f.Day}, timeOfDay{f.Hour, f.Minute, f.Second, 0, micro, zone.OrNone()}}
	if zone == object.None {
		if m.localSeconds() != seconds {
			m.fold = 1
		}
	}
	result, err := m.as(t, cls)
	if err != nil || zone.IsNone() {
		return result, err
	}
	return t.CallMethod(zone, nameFromUTC, result)
}

// Return the time now, in tz or else as a naive local time.
//
//taipan:classmethod dateTimeType.now(tz=None)
func now(t *Thread, cls *object.Type, zone Value) (Value, error) {
	instant := time.Now()
	return fromSeconds(t, cls, instant.Unix(), instant.Nanosecond()/1000, zone)
}

// Return the time at a number of seconds since 1970, in tz or else as a naive local time.
//
//taipan:classmethod dateTimeType.fromtimestamp(timestamp, tz=None)
func fromTimestamp(t *Thread, cls *object.Type, timestamp, zone Value) (_ Value, err error) {
	var seconds int64
	var micros float64
	if x, isFloat := timestamp.Float64(); isFloat {
		whole, fraction := math.Modf(x)
		if micros = math.RoundToEven(fraction * microsPerSecond); micros >= microsPerSecond {
			whole, micros = whole+1, micros-microsPerSecond
		} else if micros < 0 {
			whole, micros = whole-1, micros+microsPerSecond
		}
		seconds, err = clock.WholeSeconds(t, whole)
	} else {
		seconds, err = clock.Timestamp(t, timestamp)
	}
	if err != nil {
		return Value{}, err
	}
	return fromSeconds(t, cls, seconds, int(micros), zone)
}

func warnNaiveUTC(t *Thread, method, instead string) error {
	return t.Warn(object.DeprecationWarning, 1, "datetime.datetime.%s() is deprecated and scheduled for removal in a future version. Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.%s.", method, instead)
}

// Return the time now in UTC, as a naive time. It is deprecated.
//
//taipan:classmethod dateTimeType.utcnow()
func utcNow(t *Thread, cls *object.Type) (Value, error) {
	if err := warnNaiveUTC(t, "utcnow", "now(datetime.UTC)"); err != nil {
		return Value{}, err
	}
	return now(t, cls, Value{})
}

// Return the time in UTC at a number of seconds since 1970, as a naive time. It is deprecated.
//
//taipan:classmethod dateTimeType.utcfromtimestamp(timestamp, /)
func utcFromTimestamp(t *Thread, cls *object.Type, timestamp Value) (Value, error) {
	if err := warnNaiveUTC(t, "utcfromtimestamp", "fromtimestamp(timestamp, datetime.UTC)"); err != nil {
		return Value{}, err
	}
	return fromTimestamp(t, cls, timestamp, Value{})
}

// Return the seconds since 1970.
//
//taipan:def dateTimeType.timestamp()
func (d *dateTime) timestamp(t *Thread) (Value, error) {
	if d.zone == object.None {
		seconds := d.localSeconds()
		return object.NewFloat(float64(seconds) + float64(d.micro)/1e6), nil
	}
	since, err := subtractDateTime(t, d.Value(), moment{day{1970, 1, 1}, timeOfDay{zone: utc}}.object(t, dateTimeType))
	if err != nil {
		return Value{}, err
	}
	return asDelta(since).totalSeconds(t)
}

// Return the same instant in tz, or in the local zone.
//
//taipan:def dateTimeType.astimezone(tz=None)
func (d *dateTime) inZone(t *Thread, zone Value) (Value, error) {
	if err := checkZone(t, zone); err != nil {
		return Value{}, err
	}
	if zone == d.zone && zone != object.None {
		return d.Value(), nil
	}
	offset, err := offsetOf(t, d.Value())
	if err != nil {
		return Value{}, err
	}
	if offset == noOffset {
		seconds := d.localSeconds()
		offset = (d.wallSeconds() - seconds) * microsPerSecond
	}
	m, err := d.plus(t, span{micros: -offset})
	if err != nil {
		return Value{}, err
	}
	if m.zone = zone; zone == object.None {
		east, name := localOffset(m.wallSeconds())
		m.zone = fixedZone(t, east*microsPerSecond, oscall.Decode(name))
	}
	result, err := m.as(t, d.Type())
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(m.zone, nameFromUTC, result)
}

// Return the date part.
//
//taipan:def dateTimeType.date()
func (d *dateTime) datePart(t *Thread) Value { return d.day.object(t, dateType) }

// Return the time part, without its zone.
//
//taipan:def dateTimeType.time()
func (d *dateTime) naiveTime(t *Thread) Value {
	c := d.timeOfDay
	c.zone = object.None
	return c.object(t, timeType)
}

// Return the time part, with its zone.
//
//taipan:def dateTimeType.timetz()
func (d *dateTime) zonedTime(t *Thread) Value { return d.timeOfDay.object(t, timeType) }

// Return the time as time.ctime() would.
//
//taipan:def dateTimeType.ctime()
func (d *dateTime) ctimeText() string { return d.ctime() }

// Return the time as a struct_time.
//
//taipan:def dateTimeType.timetuple()
func (d *dateTime) timeTuple(t *Thread) (Value, error) {
	saving, err := getDST(t, d.Value())
	switch offsetMicros(saving) {
	case noOffset:
		return d.structTime(t, -1), err
	case 0:
		return d.structTime(t, 0), nil
	}
	return d.structTime(t, 1), nil
}

// Return the time in UTC as a struct_time.
//
//taipan:def dateTimeType.utctimetuple()
func (d *dateTime) utcTimeTuple(t *Thread) (Value, error) {
	m := d.moment
	offset, err := offsetOf(t, d.Value())
	if offset != noOffset {
		m, err = m.plus(t, span{micros: -offset})
	}
	return m.structTime(t, 0), err
}

//taipan:slot dateTimeType.Str
func (d *dateTime) text(t *Thread) (Value, error) {
	return t.CallMethod(d.Value(), nameISOFormat, object.NewASCII(" "))
}

//taipan:slot dateTimeType.Binary[Add]
//taipan:slot dateTimeType.Reflected[Add]
func (d *dateTime) add(t *Thread, operand Value) (Value, error) {
	if other := asDelta(operand); other != nil {
		return d.plusAs(t, other.span, d.Type())
	}
	return object.NotImplemented, nil
}

//taipan:slot dateTimeType.Binary[Sub]
func subtractDateTime(t *Thread, left, right Value) (Value, error) {
	d := asDateTime(left)
	if other := asDelta(right); d != nil && other != nil {
		return d.plusAs(t, other.negated(), d.Type())
	}
	if d == nil || asDateTime(right) == nil {
		return object.NotImplemented, nil
	}
	micros, comparable, err := difference(t, left, right)
	if comparable {
		return span{micros: micros}.object(t), nil
	}
	if err == nil {
		err = t.Raise(object.TypeError, "can't subtract offset-naive and offset-aware datetimes")
	}
	return Value{}, err
}

//taipan:slot dateTimeType.Reflected[Sub]
func subtractFromDateTime(t *Thread, right, left Value) (Value, error) {
	return subtractDateTime(t, left, right)
}
