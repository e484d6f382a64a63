package builtins

import "github.com/taipan-py/taipan/internal/object"

// propertyOptional turns None into no value.
func propertyOptional(v Value) Value {
	if v == object.None {
		return Value{}
	}
	return v
}

//taipan:slot object.PropertyType.New
func propertyNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[object.Property](t, cls).Value(), nil
}

//taipan:init object.PropertyType(fget=None, fset=None, fdel=None, doc=None)
func propertyInit(t *Thread, p *object.Property, getter, setter, deleter, doc Value) (err error) {
	p.Getter.Store(propertyOptional(getter))
	p.Setter.Store(propertyOptional(setter))
	p.Deleter.Store(propertyOptional(deleter))
	p.Name.Store(Value{})
	p.DocFromGetter = false
	if doc == object.None && getter != object.None {
		if doc, err = t.OptionalAttr(getter, dunder.doc); err != nil {
			return err
		}
		p.DocFromGetter = !doc.IsNone()
	}
	if p.Type() == object.PropertyType {
		p.Doc.Store(propertyOptional(doc))
		return nil
	}
	// A subclass's own __doc__ would hide the member, so the text goes in the instance's dict.
	if err = t.SetAttr(p.Value(), dunder.doc, doc.OrNone()); !p.DocFromGetter && object.IsError(err, object.AttributeError) {
		return nil
	}
	return err
}

//taipan:slot object.PropertyType.Get
func propertyGet(t *Thread, self, instance, _ Value) (Value, error) {
	if instance.IsNone() {
		return self, nil
	}
	p := object.Cast[object.Property](self)
	if getter := p.Getter.Load(); !getter.IsZero() {
		return t.Call(getter, instance)
	}
	return Value{}, propertyLacks(t, p, instance, "getter")
}

//taipan:slot object.PropertyType.Set
func propertySet(t *Thread, p *object.Property, instance, value Value) (err error) {
	switch setter, deleter := p.Setter.Load(), p.Deleter.Load(); {
	case !value.IsZero() && setter.IsZero():
		err = propertyLacks(t, p, instance, "setter")
	case !value.IsZero():
		_, err = t.Call(setter, instance, value)
	case deleter.IsZero():
		err = propertyLacks(t, p, instance, "deleter")
	default:
		_, err = t.Call(deleter, instance)
	}
	return err
}

func propertyLacks(t *Thread, p *object.Property, instance Value, function string) error {
	name, err := propertyOptionalName(t, p)
	if err != nil {
		return err
	}
	subject := "property"
	if !name.IsZero() {
		subject += " " + t.ReprText(name)
	}
	return t.Raise(object.AttributeError, "%s of %s object has no %s", subject, t.ReprText(typeQualName(instance.Type())), function)
}

func propertyOptionalName(t *Thread, p *object.Property) (Value, error) {
	name, getter := p.Name.Load(), p.Getter.Load()
	if name.IsZero() && !getter.IsZero() {
		return t.OptionalAttr(getter, dunder.name)
	}
	return name, nil
}

//taipan:get object.PropertyType.__name__
func propertyName(t *Thread, p *object.Property) (Value, error) {
	name, err := propertyOptionalName(t, p)
	if name.IsZero() && err == nil {
		err = t.Raise(object.AttributeError, "'property' object has no attribute '__name__'")
	}
	return name, err
}

//taipan:set object.PropertyType.__name__
func propertySetName(p *object.Property, name Value) { p.Name.Store(name) }

// Record the name that a class gives the property.
//
//taipan:def object.PropertyType.__set_name__(owner, name, /)
func propertyNamed(t *Thread, p *object.Property, args object.Args) error {
	if args.Len() != 2 || args.HasKeywords() {
		return t.Raise(object.TypeError, "__set_name__() takes 2 positional arguments but %d were given", args.Len())
	}
	p.Name.Store(args.At(1))
	return nil
}

//taipan:member object.PropertyType.fget
func propertyGetter(p *object.Property) Value { return p.Getter.Load() }

//taipan:member object.PropertyType.fset
func propertySetter(p *object.Property) Value { return p.Setter.Load() }

//taipan:member object.PropertyType.fdel
func propertyDeleter(p *object.Property) Value { return p.Deleter.Load() }

//taipan:member object.PropertyType.__doc__
func propertyDoc(p *object.Property) Value { return p.Doc.Load() }

//taipan:set object.PropertyType.__doc__
func propertySetDoc(p *object.Property, doc Value) { p.Doc.Store(doc) }

// Return a copy with this getter.
//
//taipan:def object.PropertyType.getter(object, /)
func propertyWithGetter(t *Thread, p *object.Property, function Value) (Value, error) {
	return propertyCopy(t, p, 0, function)
}

// Return a copy with this setter.
//
//taipan:def object.PropertyType.setter(object, /)
func propertyWithSetter(t *Thread, p *object.Property, function Value) (Value, error) {
	return propertyCopy(t, p, 1, function)
}

// Return a copy with this deleter.
//
//taipan:def object.PropertyType.deleter(object, /)
func propertyWithDeleter(t *Thread, p *object.Property, function Value) (Value, error) {
	return propertyCopy(t, p, 2, function)
}

func propertyCopy(t *Thread, p *object.Property, which int, function Value) (Value, error) {
	args := [...]Value{p.Getter.Load().OrNone(), p.Setter.Load().OrNone(), p.Deleter.Load().OrNone(), p.Doc.Load().OrNone()}
	if function != object.None {
		args[which] = function
	}
	if p.DocFromGetter && args[0] != object.None {
		args[3] = object.None
	}
	result, err := t.Call(p.Type().Value(), args[:]...)
	if made := object.As[object.Property](result, object.PropertyType); made != nil {
		made.Name.Store(p.Name.Load())
	}
	return result, err
}

//taipan:get object.PropertyType.__isabstractmethod__
func propertyIsAbstract(t *Thread, p *object.Property) (abstract bool, err error) {
	for _, function := range [...]Value{p.Getter.Load(), p.Setter.Load(), p.Deleter.Load()} {
		if abstract, err = IsAbstractMethod(t, function); abstract || err != nil {
			break
		}
	}
	return abstract, err
}

// IsAbstractMethod reports whether v, which may be zero, has a true __isabstractmethod__.
func IsAbstractMethod(t *Thread, v Value) (bool, error) {
	if v.IsZero() {
		return false, nil
	}
	if err := t.Enter(" while looking for __isabstractmethod__"); err != nil {
		return false, err
	}
	defer t.Leave()
	flag, err := t.OptionalAttr(v, dunder.isAbstractMethod)
	if flag.IsZero() {
		return false, err
	}
	return t.Truth(flag)
}
