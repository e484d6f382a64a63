package clock

import (
	"math"
	"strings"
	"syscall"
	"time"

	"github.com/taipan-py/taipan/internal/localtime"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

var structTime = structseq.Define(structseq.Spec{
	Name:   "time.struct_time",
	Doc:    "A time broken down into calendar fields.",
	Fields: "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst",
	Hidden: "tm_zone tm_gmtoff",
})

func describeZone(t *Thread, m *object.Module) {
	standard, summer := localtime.Seasons()
	daylight := 0
	if standard.Offset != summer.Offset {
		daylight = 1
	}
	m.Add(t, "timezone", object.NewInt(-standard.Offset))
	m.Add(t, "altzone", object.NewInt(-summer.Offset))
	m.Add(t, "daylight", object.NewInt(daylight))
	m.Add(t, "tzname", object.NewPair(oscall.Decode(standard.Zone), oscall.Decode(summer.Zone)))
}

// Read the local time zone again, from the TZ environment variable.
//
//taipan:def module.tzset()
func tzset(t *Thread) error {
	localtime.Reload()
	m, err := t.Import("time")
	if m.Module() != nil {
		describeZone(t, m.Module())
	}
	return err
}

// WholeSeconds converts a float that has already been rounded to a time_t.
func WholeSeconds(t *Thread, x float64) (int64, error) {
	if math.IsNaN(x) {
		return 0, t.Raise(object.ValueError, "Invalid value NaN (not a number)")
	}
	if x < math.MinInt64 || x >= math.MaxInt64 {
		return 0, t.Raise(object.OverflowError, "timestamp out of range for platform time_t")
	}
	return int64(x), nil
}

// Timestamp converts a number of seconds to a time_t, rounding down.
func Timestamp(t *Thread, v Value) (int64, error) {
	if x, isFloat := v.Float64(); isFloat {
		return WholeSeconds(t, math.Floor(x))
	}
	n, err := t.AsInt64(v)
	if object.IsError(err, object.OverflowError) {
		return WholeSeconds(t, math.Inf(1))
	}
	return n, err
}

// Split breaks a time down.
func Split(t *Thread, seconds int64, zone *time.Location) (localtime.Fields, error) {
	f, ok := localtime.Split(seconds, zone)
	if !ok {
		return f, t.RaiseOS(syscall.EOVERFLOW)
	}
	return f, nil
}

// splitArgument is Split for a number, or None for the current time.
func splitArgument(t *Thread, when Value, zone *time.Location) (f localtime.Fields, err error) {
	seconds := time.Now().Unix()
	if !when.IsNone() {
		if seconds, err = Timestamp(t, when); err != nil {
			return f, err
		}
	}
	return Split(t, seconds, zone)
}

// NewStructTime returns a struct_time. It has no zone if f's is empty.
func NewStructTime(t *Thread, f localtime.Fields) Value {
	items := make([]Value, 0, 11)
	for _, n := range [...]int{f.Year, f.Month, f.Day, f.Hour, f.Minute, f.Second, f.Weekday, f.YearDay, f.IsDST} {
		items = append(items, object.NewInt(n))
	}
	if f.Zone != "" {
		items = append(items, oscall.Decode(f.Zone), object.NewInt(f.Offset))
	}
	return structTime.New(t, items...)
}

// Break a time, by default now, down in UTC.
//
//taipan:def module.gmtime(seconds=None, /)
func gmtime(t *Thread, when Value) (Value, error) {
	f, err := splitArgument(t, when, time.UTC)
	f.Zone = "GMT"
	return NewStructTime(t, f), err
}

// Break a time, by default now, down in the local zone.
//
//taipan:def module.localtime(seconds=None, /)
func local(t *Thread, when Value) (Value, error) {
	f, err := splitArgument(t, when, localtime.Zone())
	return NewStructTime(t, f), err
}

func fieldsOf(t *Thread, caller string, v Value) (f localtime.Fields, err error) {
	tuple := v.Tuple()
	if tuple == nil {
		return f, t.Raise(object.TypeError, "Tuple or struct_time argument required")
	}
	targets := [...]*int{&f.Year, &f.Month, &f.Day, &f.Hour, &f.Minute, &f.Second, &f.Weekday, &f.YearDay, &f.IsDST}
	if tuple.Len() != len(targets) {
		return f, t.Raise(object.TypeError, "%s(): illegal time tuple argument", caller)
	}
	for i, item := range tuple.Items() {
		n, err := t.AsInt32(item)
		if err != nil {
			return f, err
		}
		*targets[i] = int(n)
	}
	if f.Year < math.MinInt32+1900 {
		return f, t.Raise(object.OverflowError, "year out of range")
	}
	if v.IsExactly(structTime.Type) {
		if zone := structTime.Field(v, 9).Str(); zone != nil {
			f.Zone = zone.String()
		}
		if offset := structTime.Field(v, 10); offset != object.None {
			f.Offset, err = t.AsInt(offset)
		}
	}
	return f, err
}

// printableFields converts a time tuple, or takes the local time if it is zero. A zero is accepted
// for any field.
func printableFields(t *Thread, caller string, v Value) (localtime.Fields, error) {
	if v.IsZero() {
		return splitArgument(t, v, localtime.Zone())
	}
	f, err := fieldsOf(t, caller, v)
	if err != nil {
		return f, err
	}
	sundayBased := (f.Weekday + 1) % 7
	for _, field := range [...]struct {
		name        string
		value, most int
	}{
		{"month", f.Month, 12}, {"day of month", f.Day, 31}, {"hour", f.Hour, 23}, {"minute", f.Minute, 59},
		{"seconds", f.Second, 61}, {"day of week", sundayBased, 6}, {"day of year", f.YearDay, 366},
	} {
		if field.value < 0 || field.value > field.most {
			return f, t.Raise(object.ValueError, "%s out of range", field.name)
		}
	}
	f.Month, f.Day, f.YearDay, f.Weekday = max(f.Month, 1), max(f.Day, 1), max(f.YearDay, 1), (sundayBased+6)%7
	return f, nil
}

// Format a time tuple, by default the local time, as the C library's strftime does.
//
//taipan:def module.strftime(format, tuple=?, /)
func strftime(t *Thread, format string, when Value) (string, error) {
	f, err := printableFields(t, "strftime", when)
	if err == nil {
		err = t.CheckSize(len(format), localtime.MaxGrowth)
	}
	if err != nil {
		return "", err
	}
	if f.Zone == "" && f.IsDST >= 0 && strings.Contains(format, "Z") {
		standard, summer := localtime.Seasons()
		if f.Zone = standard.Zone; f.IsDST > 0 {
			f.Zone = summer.Zone
		}
	}
	return f.Format(format), nil
}

// Parse a time according to a format, and return a struct_time.
//
//taipan:def module.strptime(*args)
func strptime(t *Thread, args []Value) (Value, error) {
	parse, err := t.ImportFrom("_strptime", "_strptime_time")
	if err != nil {
		return Value{}, err
	}
	return t.Call(parse, args...)
}

// Return a time tuple, by default the local time, as in 'Sat Jun  6 16:26:11 1998'.
//
//taipan:def module.asctime(tuple=?, /)
func asctime(t *Thread, when Value) (string, error) {
	f, err := printableFields(t, "asctime", when)
	if err != nil {
		return "", err
	}
	return f.Format("%c"), nil
}

// Return asctime(localtime(seconds)).
//
//taipan:def module.ctime(seconds=None, /)
func ctime(t *Thread, when Value) (string, error) {
	f, err := splitArgument(t, when, localtime.Zone())
	if err != nil {
		return "", err
	}
	return f.Format("%c"), nil
}

// Return the seconds since 1970 of a time tuple in the local zone.
//
//taipan:def module.mktime(object, /)
func mktime(t *Thread, when Value) (float64, error) {
	f, err := fieldsOf(t, "mktime", when)
	if err != nil {
		return 0, err
	}
	seconds := f.Join(localtime.Zone())
	if _, ok := localtime.Split(seconds, localtime.Zone()); !ok {
		return 0, t.Raise(object.OverflowError, "mktime argument out of range")
	}
	return float64(seconds), nil
}
