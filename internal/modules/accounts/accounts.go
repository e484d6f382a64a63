// Package accounts is the modules pwd and grp. With no C library to ask, they read /etc/passwd and
// /etc/group; package os/user gives too few of the fields, and cannot list.
package accounts

//go:generate go run ../../gen/natives

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var (
	userModule  = object.DefineModule("pwd", "The database of users.")
	groupModule = object.DefineModule("grp", "The database of groups.")
)

// database is a file of colon-separated fields, each of which is (t)ext, a (n)umber or a (l)ist.
type database struct {
	file, fields string
	entry        *structseq.Class
}

var (
	users = database{"/etc/passwd", "ttnnttt", structseq.Define(structseq.Spec{
		Name: "pwd.struct_passwd", Doc: "A user.", Fields: "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell",
	})}
	groups = database{"/etc/group", "ttnl", structseq.Define(structseq.Spec{
		Name: "grp.struct_group", Doc: "A group.", Fields: "gr_name gr_passwd gr_gid gr_mem",
	})}
)

const nameField, idField = 0, 2

//taipan:exec userModule
func execUsers(t *Thread, m *object.Module) error {
	m.AddType(t, users.entry.Type)
	return nil
}

//taipan:exec groupModule
func execGroups(t *Thread, m *object.Module) error {
	m.AddType(t, groups.entry.Type)
	return nil
}

func (d *database) rows() (rows [][]string) {
	data, _ := os.ReadFile(d.file) // a missing file has no rows
	for line := range strings.SplitSeq(string(data), "\n") {
		if row := strings.Split(line, ":"); len(row) == len(d.fields) && !strings.HasPrefix(line, "#") {
			rows = append(rows, row)
		}
	}
	return rows
}

func members(field string) []string {
	return strings.FieldsFunc(field, func(r rune) bool { return r == ',' })
}

func number(field string) Value {
	n, _ := strconv.Atoi(field) // a damaged field reads as zero, as in the C library
	return object.NewInt(n)
}

func (d *database) newEntry(t *Thread, row []string) Value {
	items := make([]Value, len(row))
	for i, field := range row {
		switch d.fields[i] {
		case 'n':
			items[i] = number(field)
		case 'l':
			items[i] = oscall.DecodeAll(t, members(field)).Value()
		default:
			items[i] = oscall.Decode(field)
		}
	}
	return d.entry.New(t, items...)
}

func (d *database) all(t *Thread) *object.List {
	entries := object.NewList(t)
	for _, row := range d.rows() {
		entries.Append(t, d.newEntry(t, row))
	}
	return entries
}

// find looks up a str by name or an int by number. complaint starts the KeyError.
func (d *database) find(t *Thread, key Value, field int, complaint string) (_ Value, err error) {
	var text string
	if field == nameField {
		text, err = oscall.ToName(t, key)
	} else if key, err = t.Index(key); err == nil {
		text = key.BigInt().String()
	}
	if err != nil {
		return Value{}, err
	}
	rows := d.rows()
	if i := slices.IndexFunc(rows, func(row []string) bool { return row[field] == text }); i >= 0 {
		return d.newEntry(t, rows[i]), nil
	}
	return Value{}, t.Raise(object.KeyError, "%s not found: %s", complaint, t.ReprText(key))
}

// Return the user with a number.
//
//taipan:def userModule.getpwuid(uidobj, /)
func getpwuid(t *Thread, id Value) (Value, error) {
	return users.find(t, id, idField, "getpwuid(): uid")
}

// Return the user with a name.
//
//taipan:def userModule.getpwnam(name, /)
func getpwnam(t *Thread, name *object.Str) (Value, error) {
	return users.find(t, name.Value(), nameField, "getpwnam(): name")
}

// List all the users.
//
//taipan:def userModule.getpwall()
func getpwall(t *Thread) *object.List { return users.all(t) }

// Return the group with a number.
//
//taipan:def groupModule.getgrgid(id)
func getgrgid(t *Thread, id Value) (Value, error) {
	return groups.find(t, id, idField, "getgrgid(): gid")
}

// Return the group with a name.
//
//taipan:def groupModule.getgrnam(name)
func getgrnam(t *Thread, name *object.Str) (Value, error) {
	return groups.find(t, name.Value(), nameField, "getgrnam(): name")
}

// List all the groups.
//
//taipan:def groupModule.getgrall()
func getgrall(t *Thread) *object.List { return groups.all(t) }

// GroupsOf returns a group, and the others that a user is a member of.
func GroupsOf(user string, first int) []int {
	ids := []int{first}
	for _, row := range groups.rows() {
		if id, err := strconv.Atoi(row[idField]); err == nil && id != first && slices.Contains(members(row[idField+1]), user) {
			ids = append(ids, id)
		}
	}
	return ids
}

// UserName returns the name of the user whose number is written id.
func UserName(id string) (name string, found bool) {
	for _, row := range users.rows() {
		if row[idField] == id {
			return row[nameField], true
		}
	}
	return "", false
}
