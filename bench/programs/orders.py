"""Read CSV, validate each row into a dataclass, group, and write JSON."""

import csv
import io
import json
import random
from dataclasses import dataclass, field


@dataclass
class Order:
    number: int
    customer: str
    quantity: int
    price: float
    tags: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.quantity <= 0:
            raise ValueError(f"order {self.number} is empty")

    @property
    def total(self) -> float:
        return round(self.quantity * self.price, 2)


def sheet(rows: int) -> str:
    dice, out = random.Random(3), io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["number", "customer", "quantity", "price", "tags"])
    for number in range(rows):
        tags = ";".join(dice.sample(["gift", "rush", "bulk", "return"], dice.randrange(3)))
        writer.writerow([number, f" customer {dice.randrange(900)} ", dice.randrange(20), f"{dice.uniform(1, 80):.2f}", tags])
    return out.getvalue()


def main() -> None:
    by_customer: dict[str, list[Order]] = {}
    refused = []
    for row in csv.DictReader(io.StringIO(sheet(100_000))):
        try:
            order = Order(int(row["number"]), row["customer"].strip().title(), int(row["quantity"]),
                          price=float(row["price"]), tags=[tag for tag in row["tags"].split(";") if tag])
        except ValueError as error:
            refused.append(str(error))
        else:
            by_customer.setdefault(order.customer, []).append(order)
    report = {
        name: {"spent": round(sum(order.total for order in orders)), "rushed": any("rush" in order.tags for order in orders),
               "largest": [order.number for order in sorted(orders, key=lambda order: -order.total)[:3]]}
        for name, orders in by_customer.items()
    }
    text = json.dumps(report, sort_keys=True, indent=1)
    print(len(refused), len(text), json.loads(text)["Customer 7"])


main()
