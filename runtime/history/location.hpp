#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace troupe::history {

// Where the history is kept.
struct Location {
  enum class Kind : std::uint8_t { Memory, Sqlite, Postgres };

  Kind kind = Kind::Memory;
  std::string target;  // a path or a URL, which may hold a password
  std::string shown;   // the same, fit for a log

  // Takes a file's path or a `postgres://` URL. Throws std::invalid_argument, which never repeats a URL.
  static Location parse(const std::string& text);
  // `memory`, `sqlite` or `postgresql`.
  std::string_view kind_name() const;
};

}  // namespace troupe::history
