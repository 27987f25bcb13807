#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "messages/tags.hpp"

namespace troupe {

// Immutable labels, ordered by key. Copies share the list, and lists can share single labels, as the pods of one job
// differ in only a few.
class SharedLabels {
 public:
  using Label = Tags::value_type;
  using List = std::vector<std::shared_ptr<const Label>>;

  SharedLabels() = default;
  explicit SharedLabels(std::shared_ptr<const List> list) : list_(std::move(list)) {}
  SharedLabels(Tags labels);  // NOLINT(google-explicit-constructor)
  SharedLabels(std::initializer_list<Label> labels) : SharedLabels(Tags(labels)) {}

  std::span<const std::shared_ptr<const Label>> items() const {
    return list_ ? std::span(*list_) : std::span<const std::shared_ptr<const Label>>();
  }
  Tags tags() const;

  bool operator==(const SharedLabels& other) const;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const SharedLabels& self) {  // NOLINT(readability-identifier-naming)
    for (const auto& label : self.items()) hash = Hash::combine(std::move(hash), *label);
    return Hash::combine(std::move(hash), self.items().size());
  }

 private:
  std::shared_ptr<const List> list_;  // may be null if there are none
};

// The value of a label, or null.
const std::string* find_label(const SharedLabels& labels, std::string_view key);

}  // namespace troupe
