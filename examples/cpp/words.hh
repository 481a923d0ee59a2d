#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

std::size_t count_words(std::string_view text);
std::uint32_t checksum(std::string_view text);
