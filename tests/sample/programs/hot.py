import sys


def hot_loop(steps):
    state = 1
    for step in range(steps):
        state = (state * 31 + step) % 1000003
    return state


def outer():
    return hot_loop(int(sys.argv[1]))


outer()
