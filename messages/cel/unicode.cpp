#include "messages/cel/unicode.hpp"

#include <algorithm>
#include <bit>

namespace troupe::cel {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

// Only the shortest form of a character is written back as it was read.
bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view read = bytes.substr(0, first_character_bytes(bytes));
    const auto lead = static_cast<unsigned char>(read.front());
    char32_t character = lead & (0xFFU >> std::countl_one(lead));
    for (const char byte : read.substr(1)) character = character << 6 | (byte & 0x3F);
    if (std::string written; !append_character(written, character) || written != read) return false;
    bytes.remove_prefix(read.size());
  }
  return true;
}

std::size_t count_characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::size_t first_character_bytes(std::string_view text) {
  return text.empty() ? 0 : std::find_if(text.begin() + 1, text.end(), starts_character) - text.begin();
}

std::optional<std::size_t> offset_of_character(std::string_view text, std::size_t index) {
  std::size_t offset = 0;
  for (; index > 0; --index) {
    if (offset == text.size()) return std::nullopt;
    offset += first_character_bytes(text.substr(offset));
  }
  return offset;
}

bool append_character(std::string& text, char32_t character) {
  if (character > 0x10FFFF || (character >= 0xD800 && character <= 0xDFFF)) return false;
  const int more = int{character >= 0x80} + int{character >= 0x800} + int{character >= 0x10000};
  const unsigned lead = more == 0 ? 0 : 0xFF80U >> more;
  text += static_cast<char>(lead | character >> (6 * more));
  for (int left = more - 1; left >= 0; --left) text += static_cast<char>(0x80 | (character >> (6 * left) & 0x3F));
  return true;
}

}  // namespace troupe::cel
