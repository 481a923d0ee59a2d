from words import checksum, count_words

TEXT = "weigh the jar before the jam " * 20


def test_count_words(benchmark):
    assert benchmark(count_words, TEXT) == 120


def test_checksum(benchmark):
    assert benchmark(checksum, TEXT) != checksum(TEXT[1:])
