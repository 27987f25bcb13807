#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// CEL counts strings in code points, and stores them as UTF-8.
namespace troupe::cel {

bool is_utf8(std::string_view bytes);
std::size_t count_characters(std::string_view text);
// The bytes that the first character takes; 0 for an empty text.
std::size_t first_character_bytes(std::string_view text);
// Where the character with this index starts, or the end for the index after the last.
std::optional<std::size_t> offset_of_character(std::string_view text, std::size_t index);
// False if it is a surrogate or out of range.
bool append_character(std::string& text, char32_t character);

}  // namespace troupe::cel
