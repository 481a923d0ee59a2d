"""What `rep` counts as."""

import pytest


@pytest.fixture
def costs(compiled, programs, counted):
    program = compiled(programs / "copies.c", "-O1", "-Wl,-z,now")

    def count(how, sizes, *flags):
        [record] = counted([program, how, *sizes], *flags).records
        return [part.instructions for part in record.parts[:-1]]

    return count


@pytest.mark.parametrize("flags", [[], ["--cpu", "x86-64-v2"]])
@pytest.mark.parametrize("how", ["copy", "fill"])
def test_one_more_byte_is_no_cliff(costs, how, flags):
    # From 2 MiB on glibc has other loops, which bypass the cache.
    sizes = [2**power + more for power in range(11, 21) for more in (-1, 0, 1)]
    counts = costs(how, sizes, *flags)
    for index in range(0, len(sizes), 3):
        around = counts[index : index + 3]
        assert max(around) < min(around) * 1.1, sizes[index]
    per_byte = [count / size for count, size in zip(counts[9:], sizes[9:], strict=True)]
    assert max(per_byte) < min(per_byte) * 1.2


@pytest.mark.parametrize("flags", [[], ["--profile"]])
def test_words_cost_by_their_bytes(costs, flags):
    none, some = costs("words", [0, 1600], "--cpu", "x86-64-v2", *flags)
    assert some - none == 1600 * 8 // 64 * 12
    none, some = costs("words", [0, 1600], "--callgrind-rep", *flags)
    assert some - none == 1600
