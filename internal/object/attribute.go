package object

// GetAttr returns v.name.
func (t *Thread) GetAttr(v Value, name *Str) (Value, error) {
	result, err := t.getAttr(v, name)
	if result.IsZero() && err == nil {
		return Value{}, t.NoAttribute(v, name)
	}
	if err != nil {
		NoteMissingAttribute(err, v, name)
	}
	return result, err
}

// OptionalAttr returns v.name, or zero and no error if there is no such attribute.
func (t *Thread) OptionalAttr(v Value, name *Str) (Value, error) {
	result, err := t.getAttr(v, name)
	if err != nil && IsError(err, AttributeError) {
		return Value{}, nil
	}
	return result, err
}

func (t *Thread) getAttr(v Value, name *Str) (result Value, err error) {
	typ := v.Type()
	if get := typ.GetAttr; get != nil {
		result, err = get(t, v, name)
	} else {
		result, err = t.GenericGetAttr(v, name)
	}
	if missing := typ.MissingAttr; result.IsZero() && missing != nil && (err == nil || IsError(err, AttributeError)) {
		return missing(t, v, name)
	}
	return result, err
}

// GenericGetAttr is object.__getattribute__, except that it returns zero for an absent attribute.
func (t *Thread) GenericGetAttr(v Value, name *Str) (Value, error) {
	shape := v.Shape()
	inClass, slot := shape.Type.lookup(name)
	if inClass.IsZero() {
		return v.ownAttribute(shape, name, slot), nil
	}
	descriptor := inClass.Type()
	get := descriptor.Get
	if get == nil || descriptor.Set == nil {
		if own := v.ownAttribute(shape, name, slot); !own.IsZero() {
			return own, nil
		}
	}
	if get != nil {
		return get(t, inClass, v, shape.Type.Value())
	}
	return inClass, nil
}

// Bind applies a class attribute's __get__, if it has one. The instance is zero for the class itself.
func (t *Thread) Bind(attribute, instance Value, owner *Type) (Value, error) {
	if get := attribute.Type().Get; get != nil {
		return get(t, attribute, instance, owner.Value())
	}
	return attribute, nil
}

// GetMethod finds v.name for a call. It returns a function and v, rather than a bound method, where
// it can; otherwise self is zero.
func (t *Thread) GetMethod(v Value, name *Str) (callee, self Value, err error) {
	if shape := v.Shape(); shape.Type.GetAttr == nil {
		inClass, slot := shape.Type.lookup(name)
		if !inClass.IsZero() && inClass.Type().Flags&BindsLikeFunction != 0 && v.ownAttribute(shape, name, slot).IsZero() {
			return inClass, v, nil
		}
	}
	callee, err = t.GetAttr(v, name)
	return callee, Value{}, err
}

// GetSpecial is GetMethod for a special method, which is sought on the class alone. The callee is
// zero if there is none.
func (t *Thread) GetSpecial(v Value, name *Str) (callee, self Value, err error) {
	typ := v.Type()
	callee = typ.Lookup(name)
	if callee.IsZero() || callee.Type().Flags&BindsLikeFunction != 0 {
		return callee, v, nil
	}
	callee, err = t.Bind(callee, v, typ)
	return callee, Value{}, err
}

// SetAttr sets v.name, or deletes it if value is zero.
func (t *Thread) SetAttr(v Value, name *Str, value Value) error {
	if set := v.Type().SetAttr; set != nil {
		return set(t, v, name, value)
	}
	return t.GenericSetAttr(v, name, value)
}

// GenericSetAttr is object.__setattr__, and object.__delattr__ if value is zero.
func (t *Thread) GenericSetAttr(v Value, name *Str, value Value) error {
	typ := v.Type()
	inClass, slot := typ.lookup(name)
	if !inClass.IsZero() {
		if set := inClass.Type().Set; set != nil {
			return set(t, inClass, v, value)
		}
	}
	var err error
	switch {
	case typ.Flags&HasDict != 0 && !value.IsZero():
		t.setOwnAttribute(v, name, slot, value)
	case typ.Flags&HasDict != 0:
		if t.InstanceDict(v).PopStr(t, name).IsZero() {
			err = t.Raise(AttributeError, "'%s' object has no attribute '%s'", typ.Name(), name.s)
		}
	case !inClass.IsZero():
		return t.Raise(AttributeError, "'%s' object attribute '%s' is read-only", typ.Name(), name.s)
	case typ.SetAttr == nil:
		err = t.Raise(AttributeError, "'%s' object has no attribute '%s' and no __dict__ for setting new attributes", typ.Name(), name.s)
	default:
		err = t.Raise(AttributeError, "'%s' object has no attribute '%s'", typ.Name(), name.s)
	}
	if err != nil {
		NoteMissingAttribute(err, v, name)
	}
	return err
}

// NoAttribute raises the AttributeError for v.name.
func (t *Thread) NoAttribute(v Value, name *Str) (err error) {
	if cls := v.Class(); cls != nil {
		err = t.Raise(AttributeError, "type object '%s' has no attribute '%s'", cls.Name(), name.s)
	} else if module := v.Module(); module != nil {
		err = Hooks.NoModuleAttribute(t, module, name)
	} else {
		err = t.RaiseValue(AttributeError, NewStr("'"+v.TypeName()+"' object has no attribute '"+name.s+"'"))
	}
	NoteMissingAttribute(err, v, name)
	return err
}

// NoteMissingAttribute records what an AttributeError is about, for "Did you mean".
func NoteMissingAttribute(err error, v Value, name *Str) {
	if e, ok := err.(*Exception); ok && e.Type().IsSubtype(AttributeError) && e.Field(FieldName).IsZero() && e.Field(FieldObject).IsZero() {
		e.SetField(FieldName, name.Value())
		e.SetField(FieldObject, v)
	}
}
