package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// dunder holds the special names that the object model looks up.
var dunder = struct {
	abstractMethods, annotate, annotateFunc, annotations, annotationsCache, bases, bool, call, class    *object.Str
	classCell, classDictCell, classGetItem, contains, del, delAttr, delItem, delete, dict, dir, doc, eq *object.Str
	file, firstLineNo, get, getAttr, getAttribute, getItem, getNewArgs, getNewArgsEx, getState, hash    *object.Str
	init, initSubclass, isAbstractMethod, iter, len, module, mro, mroEntries, name, new, next, notes    *object.Str
	origBases, prepare, qualName, reduce, repr, set, setAttr, setItem, setName, slotNames, slots, spec  *object.Str
	typeParams, weakref                                                                                 *object.Str
}{
	abstractMethods:  object.Intern("__abstractmethods__"),
	annotate:         object.Intern("__annotate__"),
	annotateFunc:     object.Intern("__annotate_func__"),
	annotations:      object.Intern("__annotations__"),
	annotationsCache: object.Intern("__annotations_cache__"),
	bases:            object.Intern("__bases__"),
	bool:             object.Intern("__bool__"),
	call:             object.Intern("__call__"),
	class:            object.Intern("__class__"),
	classCell:        object.Intern("__classcell__"),
	classDictCell:    object.Intern("__classdictcell__"),
	classGetItem:     object.Intern("__class_getitem__"),
	contains:         object.Intern("__contains__"),
	del:              object.Intern("__del__"),
	delAttr:          object.Intern("__delattr__"),
	delItem:          object.Intern("__delitem__"),
	delete:           object.Intern("__delete__"),
	dict:             object.Intern("__dict__"),
	dir:              object.Intern("__dir__"),
	doc:              object.Intern("__doc__"),
	eq:               object.Intern("__eq__"),
	file:             object.Intern("__file__"),
	firstLineNo:      object.Intern("__firstlineno__"),
	get:              object.Intern("__get__"),
	getAttr:          object.Intern("__getattr__"),
	getAttribute:     object.Intern("__getattribute__"),
	getItem:          object.Intern("__getitem__"),
	getNewArgs:       object.Intern("__getnewargs__"),
	getNewArgsEx:     object.Intern("__getnewargs_ex__"),
	getState:         object.Intern("__getstate__"),
	hash:             object.Intern("__hash__"),
	init:             object.Intern("__init__"),
	initSubclass:     object.Intern("__init_subclass__"),
	isAbstractMethod: object.Intern("__isabstractmethod__"),
	iter:             object.Intern("__iter__"),
	len:              object.Intern("__len__"),
	module:           object.Intern("__module__"),
	mro:              object.Intern("__mro__"),
	mroEntries:       object.Intern("__mro_entries__"),
	name:             object.Intern("__name__"),
	new:              object.Intern("__new__"),
	next:             object.Intern("__next__"),
	notes:            object.Intern("__notes__"),
	origBases:        object.Intern("__orig_bases__"),
	prepare:          object.Intern("__prepare__"),
	qualName:         object.Intern("__qualname__"),
	reduce:           object.Intern("__reduce__"),
	repr:             object.Intern("__repr__"),
	set:              object.Intern("__set__"),
	setAttr:          object.Intern("__setattr__"),
	setItem:          object.Intern("__setitem__"),
	setName:          object.Intern("__set_name__"),
	slotNames:        object.Intern("__slotnames__"),
	slots:            object.Intern("__slots__"),
	spec:             object.Intern("__spec__"),
	typeParams:       object.Intern("__type_params__"),
	weakref:          object.Intern("__weakref__"),
}

var dunderCompare = [bytecode.NumCompareOps]*object.Str{
	object.Intern("__lt__"), object.Intern("__le__"), dunder.eq, object.Intern("__ne__"), object.Intern("__gt__"), object.Intern("__ge__"),
}

var dunderUnary = [bytecode.NumUnaryOps]string{"__neg__", "__pos__", "__invert__", "__abs__"}

func dunderBinary(op bytecode.BinaryOp, prefix string) *object.Str {
	return object.Intern("__" + prefix + object.BinaryStems[op] + "__")
}
