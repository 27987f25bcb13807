#pragma once

#include <cstdint>
#include <vector>

#include "messages/cel/context.hpp"

namespace troupe::cel {

struct Token {
  enum class Kind : std::uint8_t { Symbol, Word, QuotedWord, Number, String, End };

  Kind kind = Kind::End;
  Text text;    // as written, but a quoted word without its backticks
  Value value;  // of a string or of bytes
  std::size_t at = 0;
};

// The last token is End. Throws a Refusal.
std::vector<Token> tokenize(Text source, Context& literals);

// `at` counts bytes from 0.
[[noreturn]] void refuse_at(std::size_t at, Text problem);

}  // namespace troupe::cel
