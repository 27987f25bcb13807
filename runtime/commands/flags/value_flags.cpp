#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/commands/flags/flags.hpp"

namespace troupe {
namespace {

template <class Target>
CLI::Option* bind_address(CLI::App& command, const std::string& flag, Target& address, const std::string& help) {
  const auto read = [flag, &address](const std::string& text) {
    try {
      address = Address::parse(text);
    } catch (const std::invalid_argument& failure) {
      throw CLI::ValidationError(flag, failure.what());
    }
  };
  return command.add_option_function<std::string>(flag, read, help)->type_name("HOST:PORT");
}

}  // namespace

void add_address(CLI::App& command, const std::string& flag, Address& address, const std::string& help) {
  bind_address(command, flag, address, help)->default_str(address.text());
}

CLI::Option* add_address(CLI::App& command, const std::string& flag, std::optional<Address>& address,
                         const std::string& help) {
  return bind_address(command, flag, address, help);
}

CLI::Option* add_duration(CLI::App& command, const std::string& flag, Duration& duration, const std::string& help) {
  const auto read = [flag, &duration](const std::string& text) {
    duration = parse_span(text).value_or(Duration());
    if (duration <= Duration())
      throw CLI::ValidationError(flag, "needs a positive duration, such as 500ms, 30s, 1h or 7d");
  };
  return command.add_option_function<std::string>(flag, read, help)->type_name("DURATION");
}

// Adds a flag that refuses an empty value, so that an unset variable in a script cannot turn TLS off or pick another
// cluster.
CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& kind, std::string& text,
                      const std::string& help) {
  const auto given = [kind](const std::string& value) { return value.empty() ? "needs a " + lower_case(kind) : ""; };
  return command.add_option(flag, text, help)->type_name(kind)->check(given);
}

}  // namespace troupe
