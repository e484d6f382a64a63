"""gc.collect() finalises what is dead, cycles and chains included, and nothing else."""

import collections
import gc
import weakref

log = []


class Noisy:
    def __init__(self, name, other=None):
        self.name, self.other = name, other

    def __del__(self):
        log.append(self.name)


class Phoenix:
    risen = collections.deque()

    def __del__(self):
        self.risen.append(self)


def report(label):
    gc.collect()
    print(label, len(log), sorted(set(log)))
    log.clear()


def guarded(owner):
    try:
        yield owner
    finally:
        log.append("finally")


def handling():
    try:
        raise KeyError(Noisy("argument"))
    except KeyError:
        yield


def use(instance):
    for _ in range(5):
        instance.method()


def main():
    kept = collections.deque([Noisy("kept")])
    kept[0].other = kept
    report("alive in a native container")
    del kept
    report("cycle through it")

    chain = None
    for _ in range(200):
        chain = Noisy("link", chain)
    del chain
    report("chain")

    owner = []
    owner.append(guarded(owner))
    next(owner[0])
    del owner
    report("generator in a cycle")

    exposed = Noisy("exposed")
    vars(exposed)
    del exposed
    report("after __dict__ was read")

    handler = handling()
    next(handler)
    del handler
    report("generator that its own traceback holds")

    grown, table = [Noisy("item")], {0: Noisy("value")}
    for i in range(1, 9):
        grown.append(i)
        table[i] = i
    del grown[0], table[0]
    report("removed after the container grew")

    phoenix = Phoenix()
    phoenix.me = phoenix
    reference = weakref.ref(phoenix)
    del phoenix
    gc.collect()
    print("resurrected from a cycle", len(Phoenix.risen), reference())

    class Local:
        def method(self):
            return __class__

    use(Local())
    reference = weakref.ref(Local, lambda _: log.append("class"))
    del Local
    report("class in an inline cache")
    print(reference())


main()
