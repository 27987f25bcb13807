#pragma once

#include <string>

namespace troupe {

struct Address {
  std::string host;
  int port = 0;

  // From `HOST:PORT`; an IPv6 host goes in brackets. Throws if it has another form.
  static Address parse(const std::string& text);
  std::string text() const;
};

}  // namespace troupe
