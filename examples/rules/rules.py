"""The pricing rules that the server applies."""

from typing import Protocol


class Order(Protocol):
    country: str
    cents: list[int]


def price(order: Order) -> dict[str, object]:
    if not order.cents:
        raise ValueError("the order is empty")
    total, applied = sum(order.cents), []
    if total >= 10_000:
        total -= total // 10
        applied.append("bulk discount")
    if order.country != "US":
        total += 1_500
        applied.append("overseas shipping")
    return {"cents": total, "applied": applied}
