#include "runtime/history/location.hpp"

#include <array>
#include <map>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#include <libpq-fe.h>

#include "messages/names.hpp"

namespace troupe::history {
namespace {

// So that a server that is gone is noticed. The URL's own parameters come after these, and win.
constexpr std::string_view usual_parameters =
    "connect_timeout=5&tcp_user_timeout=15000&keepalives_idle=10&keepalives_interval=5&application_name=troupe&"
    "client_encoding=UTF8";

Location postgres_at(std::string url) {
  const std::size_t query = url.find('?');
  if (query == std::string::npos) {
    url += fmt::format("?{}", usual_parameters);
  } else {
    url.insert(query + 1, fmt::format("{}&", usual_parameters));
  }
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfoParse(url.c_str(), nullptr),
                                                                             PQconninfoFree);
  std::map<std::string, std::string> values;
  for (const PQconninfoOption* each = options.get(); each != nullptr && each->keyword != nullptr; ++each) {
    if (each->val != nullptr) values[each->keyword] = each->val;
  }
  // With a bare `@` or `/` in it, a part of the password would be taken for the host or the port, and be logged.
  const bool is_garbled = (values["host"] + values["dbname"]).find('@') != std::string::npos;
  if (!options || is_garbled || url.find_first_of(" \t\r\n") != std::string::npos) {
    throw std::invalid_argument(
        "the URL is malformed or has an unknown parameter; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with "
        "special characters and spaces percent-encoded");
  }
  return {Location::Kind::Postgres, std::move(url),
          fmt::format("postgres://{}{}{}/{}", values["host"], values["port"].empty() ? "" : ":", values["port"],
                      values["dbname"])};
}

}  // namespace

Location Location::parse(const std::string& text) {
  // A Secret that was made from a file often ends in a line break.
  const std::string trimmed = text.substr(0, text.find_last_not_of("\r\n") + 1);
  const std::size_t mark = trimmed.find("://");
  if (mark == std::string::npos) {
    if (trimmed.find('"') != std::string::npos) throw std::invalid_argument("the path may not hold a double quote");
    if (trimmed.find("password=") != std::string::npos)
      throw std::invalid_argument("give PostgreSQL's address as a URL, postgres://USER:PASSWORD@HOST:PORT/DATABASE");
    return {Kind::Sqlite, trimmed, trimmed};
  }
  const std::string scheme = lower_case(trimmed.substr(0, mark));
  if (scheme == "postgres" || scheme == "postgresql") return postgres_at(scheme + trimmed.substr(mark));
  throw std::invalid_argument(
      fmt::format("{} is not supported; give a file's path for SQLite, or a postgres:// URL", excerpt(scheme + "://")));
}

std::string_view Location::kind_name() const {
  return std::to_array<std::string_view>({"memory", "sqlite", "postgresql"}).at(static_cast<std::size_t>(kind));
}

}  // namespace troupe::history
