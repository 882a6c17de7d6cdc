"""Writes datasets/gym/: invented members, their visits, and reviews of each member now and then.

A member goes on to leave if they came at most twice in the 30 days up to a review, on a monthly plan.
"""

import csv
import datetime
import random
from pathlib import Path

MEMBERS, DAYS, REVIEWS = 80, 540, 6
FIRST = datetime.date(2023, 1, 1)


def tables(seed: int) -> dict[str, list[list[object]]]:
    draw = random.Random(seed)

    def date(day: int) -> datetime.date:
        return FIRST + datetime.timedelta(day)

    members: list[list[object]] = [["member_id", "plan"]]
    visits: list[list[object]] = [["member_id", "came", "minutes"]]
    reviews: list[list[object]] = [["review_id", "member_id", "reviewed", "left"]]
    for member in (f"m{n}" for n in range(1, MEMBERS + 1)):
        plan, rate = draw.choice(["monthly", "monthly", "yearly"]), draw.uniform(0.04, 0.16)
        days = [day for day in range(DAYS) if draw.random() < rate]
        members.append([member, plan])
        visits += ([member, date(day), draw.randrange(20, 120, 5)] for day in days)
        for day in sorted(draw.sample(range(90, DAYS), REVIEWS)):
            left = plan == "monthly" and sum(day - 30 < each <= day for each in days) <= 2
            reviews.append([f"r{len(reviews)}", member, date(day), "yes" if left else "no"])
    return {"members": members, "visits": visits, "reviews": reviews}


if __name__ == "__main__":
    folder = Path(__file__).with_name("gym")
    folder.mkdir(exist_ok=True)
    for name, rows in tables(1).items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
