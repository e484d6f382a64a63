// Package datetime is the _datetime module. Its objects are immutable, and the calendar is package
// time's proleptic Gregorian one.
package datetime

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_datetime", "The classes of the datetime module.")

	deltaType    = newType("timedelta", nil, "A duration, in days, seconds and microseconds.")
	dateType     = newType("date", nil, "A day of the Gregorian calendar.")
	dateTimeType = newType("datetime", dateType, "A day and a time of day, perhaps in a time zone.")
	timeType     = newType("time", nil, "A time of day, perhaps in a time zone.")
	tzinfoType   = newType("tzinfo", nil, "The abstract base of time zones.")
	timezoneType = object.NewType(object.TypeSpec{Name: "datetime.timezone", Base: tzinfoType, Doc: "A time zone with a fixed offset from UTC."})
)

func newType(name string, base *object.Type, doc string) *object.Type {
	return object.NewType(object.TypeSpec{Name: "datetime." + name, Base: base, Flags: object.Subclassable, Doc: doc})
}

const (
	minYear = 1
	maxYear = 9999
)

func init() {
	limits := func(typ *object.Type, values func(t *Thread) (least, most, step Value)) {
		typ.Static.Fill = func(t *Thread, dict *object.Dict) {
			least, most, step := values(t)
			dict.SetName(t, "min", least)
			dict.SetName(t, "max", most)
			if typ == timezoneType {
				dict.SetName(t, "utc", step)
			} else {
				dict.SetName(t, "resolution", step)
			}
		}
	}
	first, last, lastInstant := day{minYear, 1, 1}, day{maxYear, 12, 31}, timeOfDay{23, 59, 59, 0, 999_999, object.None}
	midnight, microsecond := timeOfDay{zone: object.None}, span{micros: 1}
	limits(deltaType, func(t *Thread) (_, _, _ Value) {
		return span{days: -maxDays}.object(t), span{maxDays, microsPerDay - 1}.object(t), microsecond.object(t)
	})
	limits(dateType, func(t *Thread) (_, _, _ Value) {
		return first.object(t, dateType), last.object(t, dateType), span{days: 1}.object(t)
	})
	limits(dateTimeType, func(t *Thread) (_, _, _ Value) {
		return moment{first, midnight}.object(t, dateTimeType), moment{last, lastInstant}.object(t, dateTimeType), microsecond.object(t)
	})
	limits(timeType, func(t *Thread) (_, _, _ Value) {
		return midnight.object(t, timeType), lastInstant.object(t, timeType), microsecond.object(t)
	})
	limits(timezoneType, func(t *Thread) (_, _, _ Value) {
		const widest = microsPerDay - 60*microsPerSecond
		return fixedZone(t, -widest, Value{}), fixedZone(t, widest, Value{}), utc
	})
	for _, typ := range [...]*object.Type{deltaType, dateType, dateTimeType, timeType} {
		typ.Static.Own.Construct = func(t *Thread, _ Value, args object.Args) (Value, error) { return typ.New(t, typ, args) }
	}
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	for _, typ := range [...]*object.Type{dateType, dateTimeType, timeType, deltaType, tzinfoType, timezoneType} {
		m.AddType(t, typ)
	}
	m.Add(t, "MINYEAR", object.NewInt(minYear))
	m.Add(t, "MAXYEAR", object.NewInt(maxYear))
	m.Add(t, "UTC", utc)
	return nil
}

// fields converts the arguments that were given, and leaves the other targets as they are.
func fields(t *Thread, targets []*int, args ...Value) error {
	for i, arg := range args {
		if !arg.IsZero() {
			n, err := t.AsInt32(arg)
			if err != nil {
				return err
			}
			*targets[i] = int(n)
		}
	}
	return nil
}

// pickledState returns the bytes that a constructor is called with on unpickling, or "" for any other
// call. They are size bytes, of which the one at marker passes the test.
func pickledState(t *Thread, what string, v Value, size, marker int, test func(int) bool) (string, error) {
	if b := v.Bytes(); b != nil && b.Len() == size && test(int(b.String()[marker])&0x7f) {
		return b.String(), nil
	}
	s := v.Str()
	if s == nil || s.Len() != size {
		return "", nil
	}
	var state []byte
	latin1 := true
	for _, r := range wtf8.Runes(s.String()) {
		state, latin1 = append(state, byte(r)), latin1 && r < 256
	}
	switch {
	case !test(int(state[marker]) & 0x7f):
		return "", nil
	case !latin1:
		return "", t.Raise(object.ValueError, "Failed to encode latin1 string when unpickling a %s object. pickle.load(data, encoding='latin1') is assumed.", what)
	}
	return string(state), nil
}

// callText returns "name(1, 2, 3" for a repr, without zeros at the end beyond the first least numbers.
func callText(self Value, least int, numbers ...int) string {
	for len(numbers) > least && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	return self.TypeName() + "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}

// Parse text according to a format.
//
//taipan:classmethod dateType.strptime(string, format, /)
//taipan:classmethod dateTimeType.strptime(string, format, /)
//taipan:classmethod timeType.strptime(string, format, /)
func strptime(t *Thread, cls *object.Type, text, format *object.Str) (Value, error) {
	parse, err := t.ImportFrom("_strptime", "_strptime_datetime_"+cls.Native.ShortName())
	if err != nil {
		return Value{}, err
	}
	return t.Call(parse, cls.Value(), text.Value(), format.Value())
}

// Return strftime(format), or str(self) if the format is empty.
//
//taipan:def dateType.__format__(format, /)
//taipan:def timeType.__format__(format, /)
func formatObject(t *Thread, self Value, format *object.Str) (Value, error) {
	if format.Len() > 0 {
		return t.CallMethod(self, nameStrftime, format.Value())
	}
	text, err := t.Str(self)
	return object.ValueOf(text), err
}

//taipan:slot dateType.Str
//taipan:slot timeType.Str
func isoText(t *Thread, self Value) (Value, error) { return t.CallMethod(self, nameISOFormat) }

var (
	nameStrftime  = object.Intern("strftime")
	nameISOFormat = object.Intern("isoformat")
	nameUTCOffset = object.Intern("utcoffset")
	nameDST       = object.Intern("dst")
	nameTZName    = object.Intern("tzname")
	nameFromUTC   = object.Intern("fromutc")

	foldKeyword = object.NewTuple(object.Intern("fold").Value())
)
