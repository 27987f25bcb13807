#include "runtime/kubernetes/objects/field.hpp"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/unicode.hpp"
#include "runtime/kubernetes/objects/limits.hpp"

namespace troupe::kube {

Field::Field(std::string_view name, simdjson::dom::element value) : name_(name) {
  if (!value.is_null()) value_ = value;
}

template <class Type>
Type Field::as(std::string_view kind) const {
  Type result{};
  if (value_ && value_->get(result) == simdjson::SUCCESS) return result;
  throw Malformed(fmt::format("{} must be {}", name_.empty() ? "the value" : excerpt(name_), kind));
}

Field Field::operator[](std::string_view key) const {
  simdjson::dom::element found;
  if (!value_ || as<simdjson::dom::object>("an object").at_key(key).get(found) != simdjson::SUCCESS) return Field(key);
  return {key, found};
}

Field Field::any_case(std::string_view key) const {
  Field found(key);
  for (const Field& member : members()) {
    if (absl::EqualsIgnoreCase({member.name_.data(), member.name_.size()}, {key.data(), key.size()})) found = member;
  }
  return found;
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  if (!value_) return items;
  for (const simdjson::dom::element item : as<simdjson::dom::array>("a list")) items.emplace_back(name_, item);
  return items;
}

std::vector<Field> Field::members() const {
  std::vector<Field> members;
  if (!value_) return members;
  for (const auto member : as<simdjson::dom::object>("an object")) members.emplace_back(member.key, member.value);
  return members;
}

std::string_view Field::text() const { return value_ ? as<std::string_view>("a string") : ""; }

std::string Field::bounded_string(std::size_t max_bytes) const {
  if (text().size() > max_bytes) throw Malformed(fmt::format("{} is longer than {} bytes", excerpt(name_), max_bytes));
  return string();
}

std::string Field::text_or_number() const { return value_ && value_->is_number() ? json() : string(); }

std::vector<std::string> Field::strings() const {
  std::vector<std::string> strings;
  for (const Field& item : items()) strings.push_back(item.string());
  return strings;
}

Tags Field::tags() const {
  const std::vector<Field> fields = members();
  Tags tags;
  tags.reserve(fields.size());
  for (const Field& member : fields) tags.emplace_back(member.name(), member.text());
  std::sort(tags.begin(), tags.end());
  return tags;
}

std::int32_t Field::integer(std::int32_t absent) const {
  const std::int64_t wide = wide_integer(absent);
  if (!std::in_range<std::int32_t>(wide)) throw Malformed(excerpt(name_) + " must fit a signed 32-bit integer");
  return static_cast<std::int32_t>(wide);
}

std::int64_t Field::wide_integer(std::int64_t absent) const {
  return value_ ? as<std::int64_t>("a whole number") : absent;
}

Time Field::time() const {
  absl::Time time = absl::UnixEpoch();
  if (value_ && !absl::ParseTime(absl::RFC3339_full, string(), &time, nullptr)) {
    throw Malformed(excerpt(text()) + " is not a time");
  }
  // The conversion saturates, and the highest time means "never".
  return Time(std::clamp(Duration(absl::ToUnixNanos(time)), Duration(0), Duration::max() - Duration(1)));
}

bool Field::flag() const { return value_ && as<bool>("true or false"); }

std::string Field::json() const { return value_ ? simdjson::minify(*value_) : ""; }

Field parse_annotation(std::string_view written, simdjson::dom::parser& parser) {
  // An annotation that was pasted from a file may begin with its byte order mark.
  const std::optional<std::string> text = decode_text(written);
  if (!text) throw Malformed(std::string(undecodable_text));
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(text->size(), max_annotation_depth);
  if (error == simdjson::SUCCESS) error = parser.parse(text->data(), text->size()).get(root);
  if (error != simdjson::SUCCESS) throw Malformed(fmt::format("it is not JSON ({})", simdjson::error_message(error)));
  return {"", root};
}

}  // namespace troupe::kube
