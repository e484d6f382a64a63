package builtins

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// exceptionFieldNames gives, for each class that has fields, the attribute for each index.
var exceptionFieldNames = [...]struct {
	class **object.Type
	names string
}{
	{&object.StopIteration, "value"},
	{&object.SystemExit, "code"},
	{&object.NameError, "name"},
	{&object.AttributeError, "name obj"},
	{&object.ImportError, "msg name path name_from"},
	{&object.OSError, "errno strerror filename filename2"},
	{&object.SyntaxError, "msg lineno filename offset text end_lineno end_offset print_file_and_line _metadata"},
	{&object.UnicodeEncodeError, "encoding object start end reason"},
	{&object.UnicodeDecodeError, "encoding object start end reason"},
	{&object.UnicodeTranslateError, "encoding object start end reason"},
}

func init() {
	for _, each := range exceptionFieldNames {
		class := *each.class
		class.Static.Fill = func(*Thread, *object.Dict) {
			var defs []object.Def
			for i, name := range strings.Fields(each.names) {
				defs = append(defs, exceptionFieldDef(name, i))
			}
			class.AddDefs(defs)
		}
	}
}

func exceptionFieldDef(name string, i int) object.Def {
	unset, numeric := object.None, name == "start" || name == "end"
	if numeric {
		unset = object.NewInt(0)
	}
	get := func(_ *Thread, self Value) (Value, error) {
		if v := self.Exception().Field(i); !v.IsZero() {
			return v, nil
		}
		return unset, nil
	}
	set := func(t *Thread, self, v Value) error {
		if numeric {
			if v.IsZero() {
				return t.Raise(object.TypeError, "can't delete numeric/char attribute")
			}
			if !v.IsInt() {
				return t.Raise(object.TypeError, "an integer is required")
			}
			if _, err := t.AsInt(v); err != nil {
				return err
			}
			v = v.ExactInt()
		}
		self.Exception().SetField(i, v)
		return nil
	}
	return object.Def{Name: name, Kind: object.DefMember, Get: get, Set: set}
}

//taipan:slot object.StopIteration.Init
func exceptionInitStop(t *Thread, e *object.Exception, args object.Args) error {
	e.SetField(object.FieldValue, args.At(0))
	return exceptionInit(t, e, args)
}

//taipan:slot object.SystemExit.Init
func exceptionInitExit(t *Thread, e *object.Exception, args object.Args) error {
	err := exceptionInit(t, e, args)
	if args.Len() == 1 {
		e.SetField(object.FieldCode, args.At(0))
	} else if args.Len() > 1 {
		e.SetField(object.FieldCode, e.Args.Load())
	}
	return err
}

var (
	exceptionNameKeywords      = object.Signature{Name: "NameError", Params: []string{"name"}}
	exceptionAttributeKeywords = object.Signature{Name: "AttributeError", Params: []string{"name", "obj"}}
	exceptionImportKeywords    = object.Signature{Name: "ImportError", Params: []string{"name", "path", "name_from"}}
)

// exceptionInitKeywords is Init for a class whose fields, from first, are keyword arguments.
func exceptionInitKeywords(t *Thread, e *object.Exception, args object.Args, keywords *object.Signature, first int) error {
	exceptionSetItems(e, args.Positional())
	var fields [3]Value
	if _, values := args.Keywords(); len(values) > 0 {
		if _, err := keywords.Bind(t, object.WindowArgs(&values[0], 0, args.Names(), false), fields[:]); err != nil {
			return err
		}
	}
	for i := range keywords.Params {
		if fields[i] != e.Field(first+i) {
			e.SetField(first+i, fields[i])
		}
	}
	return nil
}

// exceptionStateWith returns the exception's attributes, with some of its fields, from first.
func exceptionStateWith(t *Thread, e *object.Exception, names []string, first int) *object.Dict {
	state := t.InstanceDict(e.Value()).Copy(t)
	for i, name := range names {
		if v := e.Field(first + i); !v.IsZero() {
			state.SetName(t, name, v)
		}
	}
	return state
}

//taipan:slot object.NameError.Init
func exceptionInitName(t *Thread, e *object.Exception, args object.Args) error {
	return exceptionInitKeywords(t, e, args, &exceptionNameKeywords, object.FieldName)
}

//taipan:slot object.AttributeError.Init
func exceptionInitAttribute(t *Thread, e *object.Exception, args object.Args) error {
	return exceptionInitKeywords(t, e, args, &exceptionAttributeKeywords, object.FieldName)
}

// The state leaves out obj, which often cannot be pickled.
//
//taipan:def object.AttributeError.__getstate__()
func exceptionAttributeState(t *Thread, e *object.Exception) *object.Dict {
	state := exceptionStateWith(t, e, []string{"name"}, object.FieldName)
	state.SetName(t, "args", exceptionArgs(e))
	return state
}

//taipan:def object.AttributeError.__reduce__()
func exceptionAttributeReduce(t *Thread, e *object.Exception) Value {
	return exceptionReduceTo(e, exceptionArgs(e), exceptionAttributeState(t, e))
}

//taipan:slot object.ImportError.Init
func exceptionInitImport(t *Thread, e *object.Exception, args object.Args) error {
	if e.SetField(object.FieldMsg, Value{}); args.Len() == 1 {
		e.SetField(object.FieldMsg, args.At(0))
	}
	return exceptionInitKeywords(t, e, args, &exceptionImportKeywords, object.FieldImportName)
}

//taipan:slot object.ImportError.Str
func exceptionImportStr(t *Thread, e *object.Exception) (*object.Str, error) {
	if message := e.Field(object.FieldMsg); !message.IsZero() && message.IsExactly(object.StrType) {
		return message.Str(), nil
	}
	return exceptionStr(t, e)
}

//taipan:def object.ImportError.__reduce__()
func exceptionImportReduce(t *Thread, e *object.Exception) Value {
	return exceptionReduceTo(e, exceptionArgs(e), exceptionStateWith(t, e, exceptionImportKeywords.Params, object.FieldImportName))
}

//taipan:slot object.KeyError.Str
func exceptionKeyStr(t *Thread, e *object.Exception) (*object.Str, error) {
	if items := exceptionItems(e); len(items) == 1 {
		return t.Repr(items[0])
	}
	return exceptionStr(t, e)
}

//taipan:slot object.SyntaxError.Init
func exceptionInitSyntax(t *Thread, e *object.Exception, args object.Args) error {
	if err := exceptionInit(t, e, args); err != nil || args.Len() == 0 {
		return err
	}
	if e.SetField(object.FieldMsg, args.At(0)); args.Len() != 2 {
		return nil
	}
	details, err := t.ToTuple(args.At(1))
	fields := [...]int{object.FieldFilename, object.FieldLineno, object.FieldOffset, object.FieldText, object.FieldEndLineno, object.FieldEndOffset, object.FieldMetadata}
	switch {
	case err != nil:
		return err
	case details.Len() < 4:
		return t.Raise(object.TypeError, "function takes at least 4 arguments (%d given)", details.Len())
	case details.Len() > len(fields):
		return t.Raise(object.TypeError, "function takes at most %d arguments (%d given)", len(fields), details.Len())
	case details.Len() == 5:
		return t.Raise(object.TypeError, "end_offset must be provided when end_lineno is provided")
	}
	for i, field := range fields {
		if e.SetField(field, Value{}); i < details.Len() {
			e.SetField(field, details.Items()[i])
		}
	}
	return nil
}

//taipan:slot object.SyntaxError.Str
func exceptionSyntaxStr(t *Thread, e *object.Exception) (string, error) {
	message, err := t.Str(e.Field(object.FieldMsg).OrNone())
	if err != nil {
		return "", err
	}
	var place []string
	if file := e.Field(object.FieldFilename).Str(); file != nil {
		place = append(place, file.String()[strings.LastIndexByte(file.String(), '/')+1:])
	}
	if line := e.Field(object.FieldLineno).OrNone(); line.IsExactly(object.IntType) {
		place = append(place, "line "+t.StrText(line))
	}
	if place == nil {
		return message.String(), nil
	}
	return message.String() + " (" + strings.Join(place, ", ") + ")", nil
}

//taipan:slot object.UnicodeEncodeError.Init
//taipan:slot object.UnicodeDecodeError.Init
//taipan:slot object.UnicodeTranslateError.Init
func exceptionInitUnicode(t *Thread, e *object.Exception, args object.Args) error {
	if err := exceptionInit(t, e, args); err != nil {
		return err
	}
	var fields [5]Value
	first := object.FieldEncoding
	if e.Type().Native == object.UnicodeTranslateError {
		first = object.FieldObject
	}
	if want := len(fields) - first; args.Len() != want {
		return t.Raise(object.TypeError, "function takes exactly %d arguments (%d given)", want, args.Len())
	}
	for i, v := range args.Positional() {
		switch field := first + i; {
		case field == object.FieldStart || field == object.FieldEnd:
			n, err := t.AsInt(v)
			if err != nil {
				return err
			}
			v = object.NewInt(n)
		case field == object.FieldObject && e.Type().Native == object.UnicodeDecodeError:
			if v.Bytes() == nil {
				data, err := t.ReadBytes(v)
				if err != nil {
					return err
				}
				v = object.NewBytes(data)
			}
		case v.Str() == nil:
			return t.Raise(object.TypeError, "argument %d must be str, not %s", i+1, v.TypeName())
		}
		fields[first+i] = v
	}
	for i, v := range fields {
		e.SetField(i, v)
	}
	return nil
}

//taipan:slot object.UnicodeEncodeError.Str
//taipan:slot object.UnicodeDecodeError.Str
//taipan:slot object.UnicodeTranslateError.Str
func exceptionUnicodeStr(t *Thread, e *object.Exception) (string, error) {
	if e.Field(object.FieldObject).IsZero() {
		return "", nil
	}
	var texts [2]string
	for i, field := range [...]int{object.FieldReason, object.FieldEncoding} {
		if texts[i] = "<NULL>"; !e.Field(field).IsZero() {
			text, err := t.Str(e.Field(field))
			if err != nil {
				return "", err
			}
			texts[i] = text.String()
		}
	}
	subject, class := e.Field(object.FieldObject), e.Type().Native
	start, _ := e.Field(object.FieldStart).Int64()
	end, _ := e.Field(object.FieldEnd).Int64()
	single := func(length int) bool { return start >= 0 && start < int64(length) && end == start+1 }
	failure, unit, item := "'"+texts[1]+"' codec can't encode", "character", ""
	switch {
	case subject.IsZero():
		return "", t.Raise(object.TypeError, "UnicodeError 'object' attribute is not set")
	case class == object.UnicodeDecodeError:
		if subject.Bytes() == nil {
			return "", t.Raise(object.TypeError, "UnicodeError 'object' attribute must be a bytes")
		}
		if failure, unit = "'"+texts[1]+"' codec can't decode", "byte"; single(subject.Bytes().Len()) {
			item = fmt.Sprintf("0x%02x", subject.Bytes().String()[start])
		}
	case subject.Str() == nil:
		return "", t.Raise(object.TypeError, "UnicodeError 'object' attribute must be a string")
	case single(subject.Str().Len()):
		item = exceptionEscapeChar(subject.Str(), int(start))
	}
	if class == object.UnicodeTranslateError {
		failure = "can't translate"
	}
	if item != "" {
		return fmt.Sprintf("%s %s %s in position %d: %s", failure, unit, item, start, texts[0]), nil
	}
	return fmt.Sprintf("%s %ss in position %d-%d: %s", failure, unit, start, end-1, texts[0]), nil
}

func exceptionEscapeChar(s *object.Str, i int) string {
	switch r, _ := wtf8.DecodeRune(s.String()[s.Offset(i):]); {
	case r <= 0xff:
		return fmt.Sprintf(`'\x%02x'`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`'\u%04x'`, r)
	default:
		return fmt.Sprintf(`'\U%08x'`, r)
	}
}
