package taipan

import (
	"math"
	"reflect"
	"time"

	"github.com/taipan-py/taipan/internal/object"
)

func callDatetime(t *thread, class string, args ...value) (value, error) {
	constructor, err := t.ImportFrom("_datetime", class)
	if err != nil {
		return value{}, err
	}
	return t.Call(constructor, args...)
}

func newTimedelta(t *thread, d time.Duration) (value, error) {
	return callDatetime(t, "timedelta", object.NewInt(0), object.NewInt(0), object.NewInt64(d.Microseconds()))
}

func newDatetime(t *thread, x time.Time) (value, error) {
	_, seconds := x.Zone()
	offset, err := newTimedelta(t, time.Duration(seconds)*time.Second)
	if err != nil {
		return value{}, err
	}
	zone, err := callDatetime(t, "timezone", offset)
	if err != nil {
		return value{}, err
	}
	n := object.NewInt
	return callDatetime(t, "datetime", n(x.Year()), n(int(x.Month())), n(x.Day()), n(x.Hour()), n(x.Minute()), n(x.Second()), n(x.Nanosecond()/1000), zone)
}

// datetimeFields returns integer attributes of v, which must be an instance of a class of datetime.
func datetimeFields(t *thread, v value, goType reflect.Type, class string, names ...string) ([]int, error) {
	wanted, err := t.ImportFrom("_datetime", class)
	if err != nil {
		return nil, err
	}
	if wanted.Class() == nil || !v.IsInstance(wanted.Class()) {
		return nil, mismatch(t, v, goType)
	}
	fields := make([]int, len(names))
	for i, name := range names {
		field, err := t.GetAttr(v, object.Intern(name))
		if err == nil {
			fields[i], err = t.AsInt(field)
		}
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func toDuration(t *thread, v value, out reflect.Value) error {
	f, err := datetimeFields(t, v, durationType, "timedelta", "days", "seconds", "microseconds")
	if err != nil {
		return err
	}
	const day, limit = 24 * 60 * 60, math.MaxInt64 / 1000 // in seconds; in microseconds
	micro := (f[0]*day+f[1])*1e6 + f[2]
	if max(f[0], -f[0]) > 2*limit/1_000_000/day || max(micro, -micro) > limit {
		return overflow(t, v, durationType)
	}
	out.SetInt(int64(micro) * 1000)
	return nil
}

// toTime takes a naive datetime for local time, as Python does.
func toTime(t *thread, v value, out reflect.Value) error {
	f, err := datetimeFields(t, v, timeType, "datetime", "year", "month", "day", "hour", "minute", "second", "microsecond")
	if err != nil {
		return err
	}
	delta, err := t.CallMethod(v, object.Intern("utcoffset"))
	if err != nil {
		return err
	}
	zone, offset := time.Local, time.Duration(0)
	if delta != object.None {
		if err := toDuration(t, delta, reflect.ValueOf(&offset).Elem()); err != nil {
			return err
		}
		if zone = time.UTC; offset != 0 {
			zone = time.FixedZone("", int(offset/time.Second))
		}
	}
	out.Set(reflect.ValueOf(time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, zone).Add(-offset % time.Second)))
	return nil
}
