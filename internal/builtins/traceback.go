package builtins

import "github.com/taipan-py/taipan/internal/object"

//taipan:new object.TracebackType(tb_next, tb_frame, tb_lasti, tb_lineno)
func tracebackNew(t *Thread, cls *object.Type, next, frame Value, lasti, line int32) (*object.Traceback, error) {
	if !frame.IsExactly(object.FrameType) {
		return nil, t.Raise(object.TypeError, "traceback() argument 'tb_frame' must be frame, not %s", frame.TypeName())
	}
	if next != object.None && !next.IsExactly(object.TracebackType) {
		return nil, t.Raise(object.TypeError, "expected traceback object or None, got '%s'", next.TypeName())
	}
	tb := object.New[object.Traceback](t, cls)
	tb.Next, tb.Frame, tb.Lasti, tb.Line = propertyOptional(next), object.Cast[object.FrameObject](frame), int(lasti), int(line)
	return tb, nil
}

//taipan:get object.TracebackType.tb_next
func tracebackNext(tb *object.Traceback) Value { return tb.Next.Load() }

//taipan:set object.TracebackType.tb_next
func tracebackSetNext(t *Thread, tb *object.Traceback, next Value) error {
	switch {
	case next.IsZero():
		return t.Raise(object.TypeError, "can't delete tb_next attribute")
	case next != object.None && !next.IsExactly(object.TracebackType):
		return t.Raise(object.TypeError, "expected traceback object, got '%s'", next.TypeName())
	}
	next = propertyOptional(next)
	for link := next; !link.IsZero(); link = object.Cast[object.Traceback](link).Next.Load() {
		if link == tb.Value() {
			return t.Raise(object.ValueError, "traceback loop detected")
		}
	}
	tb.Next.Store(next)
	return nil
}

//taipan:member object.TracebackType.tb_frame
func tracebackFrame(tb *object.Traceback) *object.FrameObject { return tb.Frame }

//taipan:member object.TracebackType.tb_lasti
func tracebackLasti(tb *object.Traceback) int { return tb.Lasti }

//taipan:get object.TracebackType.tb_lineno
func tracebackLine(tb *object.Traceback) Value {
	line := tb.Line
	if positions := tb.Frame.Unit.Code.Positions; line == -1 && uint(tb.Lasti/2) < uint(len(positions)) {
		if line = int(positions[tb.Lasti/2].Line); line < 0 {
			return object.None
		}
	}
	return object.NewInt(line)
}

//taipan:def object.TracebackType.__dir__()
func tracebackDir(t *Thread, _ Value) *object.List {
	return object.NewList(t, object.NewStr("tb_frame"), object.NewStr("tb_next"), object.NewStr("tb_lasti"), object.NewStr("tb_lineno"))
}
