// Package locale is the module _locale. With no C library, the only locale is C, with UTF-8 text.
package locale

//go:generate go run ../../gen/natives

import (
	"cmp"
	"os"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("_locale", "The C locale.")

var localeError = object.NewType(object.TypeSpec{Name: "locale.Error", Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})

// categories are in the order of their numbers.
var categories = [...]string{"LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES", "LC_ALL"}

const (
	characterTypes, allCategories = 0, 6

	unspecified = 127 // CHAR_MAX
	utf8Locale  = "C.UTF-8"
)

// facts are what nl_langinfo() knows, under the GNU C library's numbers.
var facts = []struct {
	name   string
	number int32
	text   string
}{
	{"CODESET", 0xe, "UTF-8"},
	{"RADIXCHAR", 0x10000, "."},
	{"THOUSEP", 0x10001, ""},
	{"ABDAY_1", 0x20000, "Sun"},
	{"ABDAY_2", 0x20001, "Mon"},
	{"ABDAY_3", 0x20002, "Tue"},
	{"ABDAY_4", 0x20003, "Wed"},
	{"ABDAY_5", 0x20004, "Thu"},
	{"ABDAY_6", 0x20005, "Fri"},
	{"ABDAY_7", 0x20006, "Sat"},
	{"DAY_1", 0x20007, "Sunday"},
	{"DAY_2", 0x20008, "Monday"},
	{"DAY_3", 0x20009, "Tuesday"},
	{"DAY_4", 0x2000a, "Wednesday"},
	{"DAY_5", 0x2000b, "Thursday"},
	{"DAY_6", 0x2000c, "Friday"},
	{"DAY_7", 0x2000d, "Saturday"},
	{"ABMON_1", 0x2000e, "Jan"},
	{"ABMON_2", 0x2000f, "Feb"},
	{"ABMON_3", 0x20010, "Mar"},
	{"ABMON_4", 0x20011, "Apr"},
	{"ABMON_5", 0x20012, "May"},
	{"ABMON_6", 0x20013, "Jun"},
	{"ABMON_7", 0x20014, "Jul"},
	{"ABMON_8", 0x20015, "Aug"},
	{"ABMON_9", 0x20016, "Sep"},
	{"ABMON_10", 0x20017, "Oct"},
	{"ABMON_11", 0x20018, "Nov"},
	{"ABMON_12", 0x20019, "Dec"},
	{"MON_1", 0x2001a, "January"},
	{"MON_2", 0x2001b, "February"},
	{"MON_3", 0x2001c, "March"},
	{"MON_4", 0x2001d, "April"},
	{"MON_5", 0x2001e, "May"},
	{"MON_6", 0x2001f, "June"},
	{"MON_7", 0x20020, "July"},
	{"MON_8", 0x20021, "August"},
	{"MON_9", 0x20022, "September"},
	{"MON_10", 0x20023, "October"},
	{"MON_11", 0x20024, "November"},
	{"MON_12", 0x20025, "December"},
	{"AM_STR", 0x20026, "AM"},
	{"PM_STR", 0x20027, "PM"},
	{"D_T_FMT", 0x20028, "%a %b %e %H:%M:%S %Y"},
	{"D_FMT", 0x20029, "%m/%d/%y"},
	{"T_FMT", 0x2002a, "%H:%M:%S"},
	{"T_FMT_AMPM", 0x2002b, "%I:%M:%S %p"},
	{"ERA", 0x2002c, ""},
	{"ERA_D_FMT", 0x2002e, ""},
	{"ALT_DIGITS", 0x2002f, ""},
	{"ERA_D_T_FMT", 0x20030, ""},
	{"ERA_T_FMT", 0x20031, ""},
	{"CRNCYSTR", 0x4000f, "-"},
	{"YESEXPR", 0x50000, "^[yY]"},
	{"NOEXPR", 0x50001, "^[nN]"},
}

// state holds the name that each category was last set to, or zero.
type state [allCategories]Value

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	for number, name := range categories {
		m.Add(t, name, object.NewInt(number))
	}
	for _, fact := range facts {
		m.Add(t, fact.name, object.NewInt(int(fact.number)))
	}
	m.Add(t, "CHAR_MAX", object.NewInt(unspecified))
	m.AddType(t, localeError)
	return nil
}

func (s *state) name(category int) string {
	if name := s[category].Load().Str(); name != nil {
		return name.String()
	}
	if category == characterTypes {
		return utf8Locale
	}
	return "C"
}

// choose returns the locale that a request means for one category, or "" if there is no such locale.
func choose(request string, category int) string {
	if _, rest, found := strings.Cut(request, categories[category]+"="); found {
		request, _, _ = strings.Cut(rest, ";")
	}
	switch name := cmp.Or(request, os.Getenv("LC_ALL"), os.Getenv(categories[category]), os.Getenv("LANG"), "C"); {
	case name == "C" || name == "POSIX":
		return "C"
	case name == utf8Locale || name == "C.utf8":
		return name
	case request == "":
		return utf8Locale // programs ask for the user's locale as they start, and expect to be given some
	}
	return ""
}

// Return the name of a category's locale, after setting it if one is given.
//
//taipan:def module.setlocale(category, locale=None, /)
func setlocale(t *Thread, category int32, request *object.Str) (string, error) {
	if category < 0 || category > allCategories {
		return "", t.Raise(localeError, "unsupported locale setting")
	}
	s := object.State[state](t)
	var names, labelled []string
	for each := range allCategories {
		if category != allCategories && int(category) != each {
			continue
		}
		if request != nil {
			name := choose(request.String(), each)
			if name == "" {
				return "", t.Raise(localeError, "unsupported locale setting")
			}
			s[each].Store(object.NewStr(name))
		}
		if labelled = append(labelled, categories[each]+"="+s.name(each)); names == nil || names[0] != s.name(each) {
			names = append(names, s.name(each))
		}
	}
	if len(names) == 1 {
		return names[0], nil
	}
	return strings.Join(labelled, ";"), nil
}

// Return a dict of how numbers and money are written.
//
//taipan:def module.localeconv()
func localeconv(t *Thread) *object.Dict {
	conventions := object.NewDict(t)
	for name := range strings.FieldsSeq("int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign thousands_sep") {
		conventions.SetName(t, name, object.EmptyStr)
	}
	for name := range strings.FieldsSeq("int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space p_sign_posn n_sign_posn") {
		conventions.SetName(t, name, object.NewInt(unspecified))
	}
	conventions.SetName(t, "decimal_point", object.NewStr("."))
	conventions.SetName(t, "grouping", object.NewList(t).Value())
	conventions.SetName(t, "mon_grouping", object.NewList(t).Value())
	return conventions
}

// Return one fact about the locale.
//
//taipan:def module.nl_langinfo(key, /)
func langinfo(t *Thread, key int32) (string, error) {
	for _, fact := range facts {
		if fact.number == key {
			return fact.text, nil
		}
	}
	return "", t.Raise(object.ValueError, "unsupported langinfo constant")
}

// Return the locale's encoding.
//
//taipan:def module.getencoding()
func getencoding() string { return "UTF-8" }

// Return a str that sorts as this one does in the locale.
//
//taipan:def module.strxfrm(string, /)
func strxfrm(t *Thread, text string) (string, error) {
	if strings.IndexByte(text, 0) >= 0 {
		return "", t.Raise(object.ValueError, "embedded null character")
	}
	return text, nil
}

// Compare two strs in the locale's order.
//
//taipan:def module.strcoll(os1, os2, /)
func strcoll(t *Thread, a, b string) (int, error) {
	_, err := strxfrm(t, a+b)
	return strings.Compare(a, b), err
}
