package datetime

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

func checkZone(t *Thread, zone Value) error {
	if zone != object.None && !zone.IsInstance(tzinfoType) {
		return t.Raise(object.TypeError, "tzinfo argument must be None or of a tzinfo subclass, not type '%s'", zone.TypeName())
	}
	return nil
}

func checkOffset(t *Thread, offset Value) error {
	if d := asDelta(offset); d.days != 0 && (d.days != -1 || d.micros == 0) {
		return t.Raise(object.ValueError, "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not %s", t.ReprText(offset))
	}
	return nil
}

// askOffset calls a zone's utcoffset or dst, and returns a timedelta of less than a day, or None.
func askOffset(t *Thread, zone Value, method *object.Str, when Value) (Value, error) {
	if zone == object.None {
		return zone, nil
	}
	if zone.IsExactly(timezoneType) && method == nameUTCOffset {
		return object.Cast[timezone](zone).offset, nil
	}
	offset, err := t.CallMethod(zone, method, when)
	switch {
	case offset.IsNone():
	case asDelta(offset) == nil:
		err = t.Raise(object.TypeError, "tzinfo.%s() must return None or timedelta, not '%s'", method.String(), offset.TypeName())
	default:
		err = checkOffset(t, offset)
	}
	if err != nil {
		return Value{}, err
	}
	return offset, nil
}

func askName(t *Thread, zone, when Value) (Value, error) {
	if zone == object.None {
		return zone, nil
	}
	name, err := t.CallMethod(zone, nameTZName, when)
	if !name.IsNone() && name.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "tzinfo.tzname() must return None or a string, not '%s'", name.TypeName())
	}
	return name, err
}

//taipan:slot tzinfoType.New
func newZone(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[object.Header](t, cls).Value(), nil
}

func mustImplement(t *Thread, method *object.Str) error {
	return t.Raise(object.NotImplementedError, "a tzinfo subclass must implement %s()", method.String())
}

// Return the zone's name at a datetime.
//
//taipan:def tzinfoType.tzname(object, /)
func abstractName(t *Thread, _, _ Value) error { return mustImplement(t, nameTZName) }

// Return the offset east of UTC at a datetime.
//
//taipan:def tzinfoType.utcoffset(object, /)
func abstractOffset(t *Thread, _, _ Value) error { return mustImplement(t, nameUTCOffset) }

// Return the part of the offset at a datetime that is due to daylight saving.
//
//taipan:def tzinfoType.dst(object, /)
func abstractDST(t *Thread, _, _ Value) error { return mustImplement(t, nameDST) }

// Convert a datetime that has this zone but reads in UTC.
//
//taipan:def tzinfoType.fromutc(object, /)
//taipan:def timezoneType.fromutc(object, /)
func fromUTC(t *Thread, zone, when Value) (Value, error) {
	d := asDateTime(when)
	switch {
	case d == nil:
		return Value{}, t.Raise(object.TypeError, "fromutc: argument must be a datetime")
	case d.zone != zone:
		return Value{}, t.Raise(object.ValueError, "fromutc: dt.tzinfo is not self")
	case zone.IsExactly(timezoneType):
		return d.add(t, object.Cast[timezone](zone).offset)
	}
	required := func(method *object.Str, when Value, complaint string) (int64, error) {
		offset, err := askOffset(t, zone, method, when)
		if offset == object.None {
			err = t.Raise(object.ValueError, "fromutc: %s", complaint)
		}
		return offsetMicros(offset), err
	}
	offset, err := required(nameUTCOffset, when, "non-None utcoffset() result required")
	if err != nil {
		return Value{}, err
	}
	saving, err := required(nameDST, when, "non-None dst() result required")
	if err != nil {
		return Value{}, err
	}
	standard, err := d.plusAs(t, span{micros: offset - saving}, d.Type())
	if err != nil {
		return Value{}, err
	}
	if saving, err = required(nameDST, standard, "tz.dst() gave inconsistent results; cannot convert"); saving == 0 || err != nil {
		return standard, err
	}
	return t.Binary(bytecode.Add, standard, span{micros: saving}.object(t))
}

// Return the state for pickling.
//
//taipan:def tzinfoType.__reduce__()
func reduceZone(t *Thread, zone Value) (Value, error) {
	args, err := t.OptionalAttr(zone, object.Intern("__getinitargs__"))
	if !args.IsZero() {
		args, err = t.Call(args)
	} else {
		args = object.EmptyTuple.Value()
	}
	if err != nil {
		return Value{}, err
	}
	state, err := t.CallMethod(zone, object.Intern("__getstate__"))
	return object.NewTuple(zone.Type().Value(), args, state).Value(), err
}

type timezone struct {
	object.Header
	offset, name Value // the name may be zero
}

var utc = makeTimezone(nil, span{}.object(nil), Value{})

func makeTimezone(t *Thread, offset, name Value) Value {
	zone := object.New[timezone](t, timezoneType)
	zone.offset, zone.name = offset, name
	return zone.Value()
}

func fixedZone(t *Thread, micros int64, name Value) Value {
	if micros == 0 && name.IsZero() {
		return utc
	}
	return makeTimezone(t, span{micros: micros}.object(t), name)
}

//taipan:new timezoneType(offset, name=?)
func newTimezone(t *Thread, _ *object.Type, offset, name Value) (Value, error) {
	switch {
	case asDelta(offset) == nil:
		return Value{}, t.Raise(object.TypeError, "timezone() argument 1 must be datetime.timedelta, not %s", offset.TypeName())
	case !name.IsZero() && name.Str() == nil:
		return Value{}, t.Raise(object.TypeError, "timezone() argument 2 must be str, not %s", name.TypeName())
	case name.IsZero() && !asDelta(offset).truth():
		return utc, nil
	}
	return makeTimezone(t, offset, name), checkOffset(t, offset)
}

func checkWhen(t *Thread, method *object.Str, when Value) error {
	if when != object.None && asDateTime(when) == nil {
		return t.Raise(object.TypeError, "%s(dt) argument must be a datetime instance or None, not %s", method.String(), when.TypeName())
	}
	return nil
}

// Return the name, or one made from the offset.
//
//taipan:def timezoneType.tzname(object, /)
func (z *timezone) getName(t *Thread, when Value) (Value, error) {
	return z.text(), checkWhen(t, nameTZName, when)
}

// Return the fixed offset.
//
//taipan:def timezoneType.utcoffset(object, /)
func (z *timezone) getOffset(t *Thread, when Value) (Value, error) {
	return z.offset, checkWhen(t, nameUTCOffset, when)
}

// Return None.
//
//taipan:def timezoneType.dst(object, /)
func (z *timezone) getDST(t *Thread, when Value) error { return checkWhen(t, nameDST, when) }

// Return the arguments that rebuild the zone.
//
//taipan:def timezoneType.__getinitargs__()
func (z *timezone) args() *object.Tuple {
	if z.name.IsZero() {
		return object.NewTuple(z.offset)
	}
	return object.NewTuple(z.offset, z.name)
}

//taipan:slot timezoneType.Str
func (z *timezone) text() Value {
	if !z.name.IsZero() {
		return z.name
	}
	if z.Value() == utc {
		return object.NewASCII("UTC")
	}
	return object.NewStrFromBytes(appendOffset([]byte("UTC"), offsetMicros(z.offset), ":"))
}

//taipan:slot timezoneType.Repr
func (z *timezone) repr(t *Thread) (Value, error) {
	if z.Value() == utc {
		return object.NewASCII("datetime.timezone.utc"), nil
	}
	return t.ReprItems("datetime.timezone(", z.args().Items(), ")")
}

//taipan:slot timezoneType.Hash
func (z *timezone) hash(t *Thread) (int64, error) { return asDelta(z.offset).hash(t) }

//taipan:slot timezoneType.Compare
func (z *timezone) compare(other Value, op bytecode.CompareOp) Value {
	if !other.IsExactly(timezoneType) || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented
	}
	return asDelta(z.offset).compareWith(object.Cast[timezone](other).offset, op)
}
