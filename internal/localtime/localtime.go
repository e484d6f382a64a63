// Package localtime is the calendar part of the C library, as glibc behaves in the C locale: the
// zone that TZ names, broken-down times, mktime and strftime.
package localtime

import (
	"encoding/binary"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// Fields is a struct tm, but with the true year, and months and days of the year that start at 1.
type Fields struct {
	Year, Month, Day, Hour, Minute, Second int
	Weekday                                int // Monday is 0
	YearDay                                int
	IsDST                                  int // negative if unknown
	Zone                                   string
	Offset                                 int // seconds east of UTC
}

var zone atomic.Pointer[time.Location]

// Zone returns the local zone.
func Zone() *time.Location {
	if zone.Load() == nil {
		Reload()
	}
	return zone.Load()
}

// Reload reads TZ again.
func Reload() {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name = "/etc/localtime"
	}
	zone.Store(load(strings.TrimPrefix(name, ":")))
}

func load(name string) *time.Location {
	var location *time.Location // nil after any failure, for which glibc uses UTC
	if !strings.HasPrefix(name, "/") {
		if location, _ = time.LoadLocation(name); location == nil {
			location, _ = time.LoadLocationFromTZData(name, zoneFileOfRule(name))
		}
	} else if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		data, _ := os.ReadFile(name)
		location, _ = time.LoadLocationFromTZData(name, data)
	}
	if location == nil {
		return time.UTC
	}
	return location
}

// zoneFileOfRule wraps a POSIX rule, such as EST5EDT,M3.2.0,M11.1.0, in a TZif file (RFC 8536), which
// is the only place where package time accepts one. The file has one transition, in the distant past.
func zoneFileOfRule(rule string) (file []byte) {
	header := func(counts ...uint32) {
		file = append(append(file, "TZif2"...), make([]byte, 15)...)
		for _, count := range counts {
			file = binary.BigEndian.AppendUint32(file, count)
		}
	}
	header(0, 0, 0, 0, 0, 0)
	header(0, 0, 0, 1, 1, 4)
	file = binary.BigEndian.AppendUint64(file, 0xF8<<56)
	file = append(file, make([]byte, 1+6)...) // the transition's zone, and that zone
	return append(file, "UTC\x00\n"+rule+"\n"...)
}

// Split breaks a time down, and reports false if C could not hold the year.
func Split(seconds int64, location *time.Location) (Fields, bool) {
	if seconds < -1<<57 || seconds > 1<<57 {
		return Fields{}, false
	}
	moment := time.Unix(seconds, 0).In(location)
	year, month, day := moment.Date()
	f := Fields{Year: year, Month: int(month), Day: day, Weekday: (int(moment.Weekday()) + 6) % 7, YearDay: moment.YearDay()}
	f.Hour, f.Minute, f.Second = moment.Clock()
	if f.Zone, f.Offset = moment.Zone(); moment.IsDST() {
		f.IsDST = 1
	}
	return f, year-1900 >= math.MinInt32 && year-1900 <= math.MaxInt32
}

// Join is mktime. Fields that are out of range carry over.
func (f *Fields) Join(location *time.Location) int64 {
	wall := time.Date(f.Year, time.Month(f.Month), f.Day, f.Hour, f.Minute, f.Second, 0, time.UTC).Unix()
	at := func(seconds int64) (offset int64, isDST bool) {
		moment := time.Unix(seconds, 0).In(location)
		_, east := moment.Zone()
		return int64(east), moment.IsDST()
	}
	const day = 24 * 60 * 60
	earlier, _ := at(wall - day)
	later, _ := at(wall + day)
	for _, offset := range [...]int64{earlier, later} {
		if actual, isDST := at(wall - offset); actual == offset && (f.IsDST < 0 || isDST == (f.IsDST > 0)) {
			return wall - offset
		}
	}
	if f.IsDST < 0 { // the clocks skipped this time
		return wall - earlier
	}
	// The caller insists on the other season, so use the offset of the nearest such time.
	for distance := int64(0); distance < 8*366*day; distance += 6 * day {
		for _, nearby := range [...]int64{wall - distance, wall + distance} {
			if offset, isDST := at(nearby); isDST == (f.IsDST > 0) {
				return wall - offset
			}
		}
	}
	if f.IsDST > 0 {
		return wall - earlier - 3600
	}
	return wall - earlier + 3600
}

// Seasons returns this year's standard and summer times, which are the same if the clocks do not change.
func Seasons() (standard, summer Fields) {
	year := time.Now().Year()
	standard, _ = Split(time.Date(year, time.January, 1, 12, 0, 0, 0, time.UTC).Unix(), Zone())
	summer, _ = Split(time.Date(year, time.July, 1, 12, 0, 0, 0, time.UTC).Unix(), Zone())
	if standard.Offset > summer.Offset {
		return summer, standard
	}
	return standard, summer
}
