def is_separator(character):
    return character == " "


def count_words(text):
    count = 0
    in_word = False
    for character in text:
        was_in_word, in_word = in_word, not is_separator(character)
        count += in_word and not was_in_word
    return count


def checksum(text):
    total = 0
    for byte in text.encode():
        total = (total * 31 + byte) % 2**32
    return total
