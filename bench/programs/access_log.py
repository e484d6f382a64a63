"""Parse a web server's log with a regular expression, and summarise it."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

LINE = re.compile(r'(\S+) - - \[(\d+):(\d+)\] "(\w+) (\S+)" (\d{3}) (\d+)')


def log(count: int) -> Iterator[str]:
    dice = random.Random(1)
    paths = [f"/shop/{word}/{n}" for word in ("cart", "item", "user") for n in range(40)]
    for _ in range(count):
        host = f"10.0.{dice.randrange(4)}.{dice.randrange(200)}"
        request = f"{dice.choice(['GET', 'GET', 'POST'])} {dice.choice(paths)}"
        status = dice.choice([200, 200, 200, 304, 404, 500])
        yield f'{host} - - [{dice.randrange(24):02}:{dice.randrange(60):02}] "{request}" {status} {dice.randrange(9000)}'


def main() -> None:
    hosts: Counter[str] = Counter()
    sizes: defaultdict[str, list[int]] = defaultdict(list)
    errors_by_hour = [0] * 24
    for line in log(150_000):
        if match := LINE.match(line):
            host, hour, _, method, path, status, size = match.groups()
            hosts[host] += 1
            sizes[method + " " + path.rsplit("/", 1)[0]].append(int(size))
            errors_by_hour[int(hour)] += status.startswith("5")
    print(hosts.most_common(3), max(errors_by_hour))
    for section, values in sorted(sizes.items()):
        print(f"{section:20}{len(values):8}{sum(values) / len(values):10.1f}{sorted(values)[len(values) // 2]:8}")


main()
