"""Writes datasets/shop/: invented customers, their orders, and the products.

A customer has left if they sent back a product that costs over 100, or joined before 2021 and
never ordered.
"""

import csv
import datetime
import random
from pathlib import Path

CUSTOMERS, PRODUCTS = 300, 30


def tables(seed: int) -> dict[str, list[list[object]]]:
    draw = random.Random(seed)

    def day(first: datetime.date) -> datetime.date:
        return first + datetime.timedelta(draw.randrange((datetime.date(2025, 1, 1) - first).days))

    prices = {f"p{n}": draw.randrange(5, 200) - 0.01 for n in range(1, PRODUCTS + 1)}
    products: list[list[object]] = [["product_id", "department", "price"]]
    for product, price in prices.items():
        products.append([product, draw.choice(["books", "garden", "toys"]), f"{price:.2f}"])
    customers: list[list[object]] = [["customer_id", "region", "age", "joined", "churned"]]
    orders: list[list[object]] = [["order_id", "customer_id", "product_id", "placed", "status"]]
    for customer in (f"c{n}" for n in range(1, CUSTOMERS + 1)):
        joined, count = day(datetime.date(2018, 1, 1)), draw.choice([0, 0, 1, 2, 3, 4])
        churned = not count and joined.year < 2021
        for _ in range(count):
            product = draw.choice(list(prices))
            status = draw.choice(["delivered", "delivered", "cancelled", "returned"])
            churned |= status == "returned" and prices[product] > 100
            orders.append([f"o{len(orders)}", customer, product, day(joined), status])
        age = draw.randrange(18, 80) if draw.random() > 0.1 else ""
        region = draw.choice(["north", "south", "east", "west"])
        customers.append([customer, region, age, joined, "yes" if churned else "no"])
    return {"customers": customers, "orders": orders, "products": products}


def write(folder: Path, seed: int = 1) -> None:
    folder.mkdir(exist_ok=True)
    for name, rows in tables(seed).items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    write(Path(__file__).parent / "shop")
