#include "runtime/config/checksum.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <openssl/sha.h>

namespace troupe::config {

std::string checksum_of(std::string_view text) {
  constexpr std::string_view key = "checksum: ";
  constexpr std::size_t hex_digits = std::size_t{2} * SHA256_DIGEST_LENGTH;

  std::string hashed(text);
  if (const auto start = text.find(key); start != std::string_view::npos) {
    // The line breaks that end the text are never part of the value, however short that is.
    const std::size_t content_end = text.find_last_not_of('\n') + 1;
    hashed.erase(start, std::min(key.size() + hex_digits, content_end - start));
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(hashed.data()), hashed.size(), digest.data());
  return fmt::format("{:02X}", fmt::join(digest, ""));
}

}  // namespace troupe::config
