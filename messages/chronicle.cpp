#include "messages/chronicle.hpp"

#include <limits>

namespace troupe {

void Episode::add(const Occurrence& occurrence, Shape resource) {
  records_.push_back({occurrence.kind, occurrence.waited.has_value(), append(occurrence.name), append(occurrence.place),
                      append(occurrence.note), occurrence.waited.value_or(Duration()), std::move(resource)});
}

// No valid name comes near the limit.
std::uint16_t Episode::append(std::string_view text) {
  text = text.substr(0, std::numeric_limits<std::uint16_t>::max());
  if (!text.empty()) texts_ += text;
  return static_cast<std::uint16_t>(text.size());
}

}  // namespace troupe
