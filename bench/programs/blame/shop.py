"""A program for bench/blame.py to slow down in many ways."""

NUMBERS = list(range(400))


def scan() -> int:
    state = 1
    for step in range(6000):
        state = (state * 31 + step) % 1009
    return state


def checksum(length: int) -> int:
    state = 1
    for step in range(length):
        state ^= step
    return state


def store() -> int:
    return checksum(2000)


def first_price(prices: list[int]) -> int:
    return prices[0]


def check_out() -> None:
    for _ in range(300):
        first_price(NUMBERS)


def look_up_all() -> int:
    known = set(NUMBERS)
    found = 0
    for number in NUMBERS:
        found += number in known
    return found


for _ in range(10):
    scan()
    store()
    check_out()
    look_up_all()
