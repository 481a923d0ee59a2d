#include "words.hh"

static bool is_separator(char character)
{
    return character == ' ';
}

std::size_t count_words(std::string_view text)
{
    std::size_t count = 0;
    bool in_word = false;
    for (char character : text) {
        bool was_in_word = in_word;
        in_word = !is_separator(character);
        count += in_word && !was_in_word;
    }
    return count;
}

std::uint32_t checksum(std::string_view text)
{
    std::uint32_t sum = 0;
    for (unsigned char byte : text)
        sum = sum * 31 + byte;
    return sum;
}
