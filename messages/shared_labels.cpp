#include "messages/shared_labels.hpp"

#include <algorithm>

namespace troupe {

SharedLabels::SharedLabels(Tags labels) {
  List list;
  list.reserve(labels.size());
  for (Label& label : labels) list.push_back(std::make_shared<const Label>(std::move(label)));
  list_ = std::make_shared<const List>(std::move(list));
}

Tags SharedLabels::tags() const {
  Tags tags;
  tags.reserve(items().size());
  for (const auto& label : items()) tags.push_back(*label);
  return tags;
}

bool SharedLabels::operator==(const SharedLabels& other) const {
  const auto are_equal = [](const auto& left, const auto& right) { return left == right || *left == *right; };
  return list_ == other.list_ || std::ranges::equal(items(), other.items(), are_equal);
}

const std::string* find_label(const SharedLabels& labels, std::string_view key) {
  const auto items = labels.items();
  const auto found = std::ranges::partition_point(items, [&](const auto& label) { return label->first < key; });
  return found != items.end() && (*found)->first == key ? &(*found)->second : nullptr;
}

}  // namespace troupe
