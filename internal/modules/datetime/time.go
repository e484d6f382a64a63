package datetime

import (
	"cmp"
	"math"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// timeOfDay is a reading of a clock.
type timeOfDay struct {
	hour, minute, second, fold, micro int
	zone                              Value // a tzinfo, or None
}

type timeObject struct {
	object.Header
	timeOfDay
}

// timeOf returns the time of day in a time or a datetime.
func timeOf(self Value) *timeOfDay {
	if both := asDateTime(self); both != nil {
		return &both.timeOfDay
	}
	return &object.Cast[timeObject](self).timeOfDay
}

// zoneArgument returns what a time or a datetime passes to its tzinfo's methods.
func zoneArgument(self Value) Value {
	if asDateTime(self) != nil {
		return self
	}
	return object.None
}

// set converts those that were given of hour, minute, second, microsecond, tzinfo and fold.
func (c *timeOfDay) set(t *Thread, args ...Value) error {
	if zone := args[4]; !zone.IsZero() {
		c.zone = zone
	}
	return fields(t, []*int{&c.hour, &c.minute, &c.second, &c.micro, &c.fold}, args[0], args[1], args[2], args[3], args[5])
}

func (c *timeOfDay) check(t *Thread) error {
	for _, field := range [...]struct {
		name        string
		value, most int
	}{{"hour", c.hour, 23}, {"minute", c.minute, 59}, {"second", c.second, 59}, {"microsecond", c.micro, 999_999}} {
		if field.value < 0 || field.value > field.most {
			return t.Raise(object.ValueError, "%s must be in 0..%d, not %d", field.name, field.most, field.value)
		}
	}
	if c.fold != 0 && c.fold != 1 {
		return t.Raise(object.ValueError, "fold must be either 0 or 1, not %d", c.fold)
	}
	return checkZone(t, c.zone)
}

func (c *timeOfDay) micros() int64 {
	return int64((c.hour*60+c.minute)*60+c.second)*microsPerSecond + int64(c.micro)
}

func (c *timeOfDay) setMicros(micros int64) {
	seconds := int(micros / microsPerSecond)
	c.hour, c.minute, c.second, c.micro = seconds/3600, seconds/60%60, seconds%60, int(micros%microsPerSecond)
}

func (c timeOfDay) object(t *Thread, cls *object.Type) Value {
	result := object.New[timeObject](t, cls)
	result.timeOfDay = c
	return result.Value()
}

// construct calls a subclass with some leading arguments and then the time's.
func (c *timeOfDay) construct(t *Thread, cls *object.Type, leading ...int) (Value, error) {
	args := make([]Value, 0, 9)
	for _, n := range append(leading, c.hour, c.minute, c.second, c.micro) {
		args = append(args, object.NewInt(n))
	}
	if args = append(args, c.zone); c.fold != 0 {
		return t.CallKw(cls.Value(), foldKeyword, append(args, object.NewInt(c.fold))...)
	}
	return t.Call(cls.Value(), args...)
}

// as returns an instance of cls, which is time or a subclass.
func (c timeOfDay) as(t *Thread, cls *object.Type) (Value, error) {
	if cls != timeType {
		return c.construct(t, cls)
	}
	if err := c.check(t); err != nil {
		return Value{}, err
	}
	return c.object(t, cls), nil
}

func (c *timeOfDay) state() []byte {
	return []byte{byte(c.hour), byte(c.minute), byte(c.second), byte(c.micro >> 16), byte(c.micro >> 8), byte(c.micro)}
}

func timeOfState(t *Thread, state string, foldBit byte, zone Value) (timeOfDay, error) {
	micro := int(state[3])<<16 | int(state[4])<<8 | int(state[5])
	c := timeOfDay{int(state[0] & 0x7f), int(state[1]), int(state[2]), int(foldBit >> 7), micro, zone.OrNone()}
	if checkZone(t, c.zone) != nil {
		return c, t.Raise(object.TypeError, "bad tzinfo state arg")
	}
	return c, nil
}

var timeSignature = object.Signature{Name: "function", Params: []string{"hour", "minute", "second", "microsecond", "tzinfo", "fold"}, Positional: 5}

//taipan:slot timeType.New
func newTime(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	var state string
	var err error
	if args.Len() <= 2 {
		state, err = pickledState(t, "time", args.At(0), 6, 0, func(hour int) bool { return hour < 24 })
	}
	c := timeOfDay{zone: object.None}
	if state != "" {
		c, err = timeOfState(t, state, state[0], args.At(1))
	} else if err == nil {
		var given [6]Value
		if _, err = timeSignature.Bind(t, args, given[:]); err == nil {
			err = c.set(t, given[:]...)
		}
		if err == nil {
			err = c.check(t)
		}
	}
	if err != nil {
		return Value{}, err
	}
	return c.object(t, cls), nil
}

// Return a time with some fields changed.
//
//taipan:def timeType.replace(hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?)
//taipan:def timeType.__replace__(hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?)
func (c *timeObject) replace(t *Thread, hour, minute, second, micro, zone, fold Value) (Value, error) {
	changed := c.timeOfDay
	if err := changed.set(t, hour, minute, second, micro, zone, fold); err != nil {
		return Value{}, err
	}
	return changed.as(t, c.Type())
}

//taipan:get timeType.hour
//taipan:get dateTimeType.hour
func getHour(self Value) int { return timeOf(self).hour }

//taipan:get timeType.minute
//taipan:get dateTimeType.minute
func getMinute(self Value) int { return timeOf(self).minute }

//taipan:get timeType.second
//taipan:get dateTimeType.second
func getSecond(self Value) int { return timeOf(self).second }

//taipan:get timeType.microsecond
//taipan:get dateTimeType.microsecond
func getMicrosecond(self Value) int { return timeOf(self).micro }

//taipan:get timeType.tzinfo
//taipan:get dateTimeType.tzinfo
func getZone(self Value) Value { return timeOf(self).zone }

//taipan:get timeType.fold
//taipan:get dateTimeType.fold
func getFold(self Value) int { return timeOf(self).fold }

// Return the offset from UTC, or None.
//
//taipan:def timeType.utcoffset()
//taipan:def dateTimeType.utcoffset()
func getUTCOffset(t *Thread, self Value) (Value, error) {
	return askOffset(t, timeOf(self).zone, nameUTCOffset, zoneArgument(self))
}

// Return the part of the offset that is due to daylight saving, or None.
//
//taipan:def timeType.dst()
//taipan:def dateTimeType.dst()
func getDST(t *Thread, self Value) (Value, error) {
	return askOffset(t, timeOf(self).zone, nameDST, zoneArgument(self))
}

// Return the name of the time zone, or None.
//
//taipan:def timeType.tzname()
//taipan:def dateTimeType.tzname()
func getZoneName(t *Thread, self Value) (Value, error) {
	return askName(t, timeOf(self).zone, zoneArgument(self))
}

// noOffset is the offset of a naive time.
const noOffset = math.MinInt64

// offsetOf returns utcoffset() in microseconds.
func offsetOf(t *Thread, self Value) (int64, error) {
	offset, err := getUTCOffset(t, self)
	return offsetMicros(offset), err
}

func offsetMicros(offset Value) int64 {
	if d := asDelta(offset); d != nil {
		return d.days*microsPerDay + d.micros
	}
	return noOffset
}

// wallMicros returns the reading of the clock and, for a datetime, the calendar.
func wallMicros(self Value) int64 {
	if both := asDateTime(self); both != nil {
		return int64(both.ordinal())*microsPerDay + both.micros()
	}
	return timeOf(self).micros()
}

// difference returns a - b in microseconds, and reports false if only one of them is naive.
func difference(t *Thread, a, b Value) (micros int64, comparable bool, err error) {
	micros = wallMicros(a) - wallMicros(b)
	if timeOf(a).zone == timeOf(b).zone {
		return micros, true, nil
	}
	left, err := offsetOf(t, a)
	if err != nil {
		return 0, false, err
	}
	right, err := offsetOf(t, b)
	return micros - (left - right), err == nil && (left == noOffset) == (right == noOffset), err
}

//taipan:slot timeType.Compare
//taipan:slot dateTimeType.Compare
func compareTimes(t *Thread, a, b Value, op bytecode.CompareOp) (Value, error) {
	kind := a.Type().Native
	if b.Type().Native != kind {
		return object.NotImplemented, nil
	}
	micros, comparable, err := difference(t, a, b)
	equality := op == bytecode.Eq || op == bytecode.Ne
	if comparable && micros == 0 && equality && kind == dateTimeType && timeOf(a).zone != timeOf(b).zone {
		// Such times equal nothing in another zone, or else equal times could have different hashes.
		if comparable, err = ignoresFold(t, a); comparable {
			comparable, err = ignoresFold(t, b)
		}
	}
	switch {
	case err != nil:
		return Value{}, err
	case comparable:
		return object.NewBool(op.Holds(cmp.Compare(micros, 0))), nil
	case equality:
		return object.NewBool(op == bytecode.Ne), nil
	}
	return Value{}, t.Raise(object.TypeError, "can't compare offset-naive and offset-aware %ss", kind.ShortName())
}

// withFold returns a time or datetime of the same class with this fold.
func withFold(t *Thread, self Value, fold int) Value {
	c := *timeOf(self)
	if c.fold == fold || c.zone == object.None || c.zone.IsExactly(timezoneType) {
		return self // or it would make no difference
	}
	c.fold = fold
	if both := asDateTime(self); both != nil {
		return moment{both.day, c}.object(t, self.Type())
	}
	return c.object(t, self.Type())
}

func ignoresFold(t *Thread, self Value) (bool, error) {
	first, err := offsetOf(t, withFold(t, self, 0))
	if err != nil {
		return false, err
	}
	second, err := offsetOf(t, withFold(t, self, 1))
	return err == nil && first == second, err
}

//taipan:slot timeType.Hash
//taipan:slot dateTimeType.Hash
func hashTime(t *Thread, self Value) (int64, error) {
	offset, err := offsetOf(t, withFold(t, self, 0))
	if err != nil {
		return 0, err
	}
	if offset == noOffset {
		offset = 0
	}
	return (&delta{span: span{micros: wallMicros(self) - offset}.normal()}).hash(t)
}

// Return the state for pickling.
//
//taipan:def timeType.__reduce_ex__(protocol, /)
//taipan:def dateTimeType.__reduce_ex__(protocol, /)
func reduceTimeFor(self Value, protocol int) Value {
	c := timeOf(self)
	state, foldAt := c.state(), 0
	if both := asDateTime(self); both != nil {
		state, foldAt = append(both.day.state(), state...), 2
	}
	if protocol > 3 {
		state[foldAt] |= byte(c.fold << 7)
	}
	if c.zone == object.None {
		return object.Reduction(self.Type().Value(), Value{}, object.WrapBytes(state))
	}
	return object.Reduction(self.Type().Value(), Value{}, object.WrapBytes(state), c.zone)
}

// Return the state for pickling.
//
//taipan:def timeType.__reduce__()
//taipan:def dateTimeType.__reduce__()
func reduceTime(self Value) Value { return reduceTimeFor(self, 2) }

//taipan:slot timeType.Repr
//taipan:slot dateTimeType.Repr
func reprTime(t *Thread, self Value) (Value, error) {
	c, zone, fold := timeOf(self), "", ""
	if c.fold != 0 {
		fold = ", fold=1"
	}
	if c.zone != object.None {
		text, err := t.Repr(c.zone)
		if err != nil {
			return Value{}, err
		}
		zone = ", tzinfo=" + text.String()
	}
	if both := asDateTime(self); both != nil {
		return object.NewStr(callText(self, 5, both.year, both.month, both.day.day, c.hour, c.minute, c.second, c.micro) + fold + zone + ")"), nil
	}
	return object.NewStr(callText(self, 2, c.hour, c.minute, c.second, c.micro) + zone + fold + ")"), nil
}

// Format the time as time.strftime() does, with %f, %z, %:z and %Z.
//
//taipan:def timeType.strftime(format)
func (c *timeObject) format(t *Thread, format string) (Value, error) {
	return c.strftime(t, format, moment{day{1900, 1, 1}, c.timeOfDay}.structTime(t, -1), object.None)
}
