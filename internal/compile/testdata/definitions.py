from package import name as other

limit: int = 3


@other
class Box[T](Base):
    def __init__(self, item: T = None):
        self.__item = item
        super().__init__(lambda: item)


async def consume(source):
    async for item in source:
        await item
