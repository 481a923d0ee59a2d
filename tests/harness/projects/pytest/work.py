STEPS = 1000
PREPARATION = 5000
BROKEN = False


def planted_work():
    total = 0.0
    for _ in [None] * STEPS:
        total += 1.5


def steady_work(*_):
    return sum(range(700))


def prepare_input():
    sum(range(PREPARATION))
