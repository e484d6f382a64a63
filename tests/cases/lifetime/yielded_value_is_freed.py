"""A suspended generator does not keep what it has yielded."""
import gc
import weakref


class Item:
    pass


def drain(items):
    while items:
        yield items.pop()


def main():
    for item in drain([Item(), Item()]):
        ref = weakref.ref(item)
        del item
        gc.collect()
        print(ref())


main()
