"""Class creation, layout and later changes to a class."""


def attempt(action):
    try:
        print(action())
    except (TypeError, AttributeError, ValueError, RuntimeError) as error:
        print(type(error).__name__, error)


class Named:
    def __set_name__(self, owner, name):
        print("named", owner.__name__, name)


class Base:
    def __init_subclass__(cls, flavour=None):
        print("subclass", cls.__name__, flavour)


class Left(Base, flavour="sour"):
    field = Named()


class Right(Base):
    pass


class Both(Left, Right):
    pass


class Slotted:
    __slots__ = ("__hidden", "x")


print([c.__name__ for c in Both.__mro__], sorted(Slotted.__dict__))
attempt(lambda: type("Bad", (Base, Left), {}))
attempt(lambda: type("Bad", (int, str), {}))
attempt(lambda: type("Bad", (bool,), {}))
attempt(lambda: type("Bad", (), {"__slots__": ("a",), "a": 1}))
attempt(lambda: type("Bad", (int,), {"__slots__": ("a",)}))
attempt(lambda: Slotted().x)
attempt(lambda: setattr(Slotted(), "y", 1))
attempt(lambda: setattr(Both(), "__class__", Slotted))
attempt(lambda: setattr(int, "x", 1))
attempt(lambda: object.__new__(dict))
attempt(lambda: object.__setattr__(Base, "x", 1))
attempt(lambda: Base(1))

both = Both()
both.kept = 1
Base.__len__ = lambda self: 0
print(len(both), bool(both))
del Base.__len__
attempt(lambda: len(both))
both.__class__ = Right
print(type(both).__name__, vars(both))


class Callable:
    def __call__(self):
        return "called"


Right.__bases__ = (Callable,)
print(both())


class Items(list):
    def __add__(self, other):
        return "added"

    def __mul__(self, other):
        return "multiplied"


items = Items([1])
items += [2]
print(items, items + [3], items * 2, 2 * items)


class Equal:
    def __eq__(self, other):
        return True


attempt(lambda: hash(Equal()))
print(Equal() != Equal(), list.__len__, type([].__len__).__name__, dict.__dict__["fromkeys"])
