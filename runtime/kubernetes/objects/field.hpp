#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <simdjson.h>

#include "messages/tags.hpp"
#include "messages/time.hpp"

// Include it only where JSON is read, as simdjson is slow to compile.
namespace troupe::kube {

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A JSON value and its name. One that is absent or null reads as empty; one of the wrong type throws Malformed.
class Field {
 public:
  Field(std::string_view name, simdjson::dom::element value);

  explicit operator bool() const { return value_.has_value(); }
  std::string_view name() const { return name_; }

  Field operator[](std::string_view key) const;
  // For JSON that people write, in which the letter case of a key does not matter. The last match wins.
  Field any_case(std::string_view key) const;
  std::vector<Field> items() const;
  std::vector<Field> members() const;

  bool is_text() const { return value_ && value_->is_string(); }
  std::string_view text() const;
  std::string string() const { return std::string(text()); }
  std::string bounded_string(std::size_t max_bytes) const;
  std::string text_or_number() const;
  std::vector<std::string> strings() const;
  Tags tags() const;
  std::int32_t integer(std::int32_t absent = 0) const;
  std::int64_t wide_integer(std::int64_t absent = 0) const;
  Time time() const;
  bool flag() const;
  std::string json() const;

 private:
  explicit Field(std::string_view name) : name_(name) {}
  template <class Type>
  Type as(std::string_view kind) const;

  std::string_view name_;
  std::optional<simdjson::dom::element> value_;
};

// The JSON text in an annotation. The result lives as long as the parser.
Field parse_annotation(std::string_view written, simdjson::dom::parser& parser);

// Runs `read`. If that finds something malformed, gives a sentence that names the part and the cause.
template <class Read>
std::optional<std::string> problem_in(std::string_view part, const Read& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Malformed& error) {
    return "Cannot use " + std::string(part) + ": " + error.what();
  }
}

template <class Read>
void read_or_warn(std::string_view part, std::vector<std::string>& warnings, const Read& read) {
  if (auto problem = problem_in(part, read)) warnings.push_back(std::move(*problem));
}

}  // namespace troupe::kube
