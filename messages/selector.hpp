#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "messages/shared_labels.hpp"
#include "messages/tags.hpp"

namespace troupe {

// One test of a label, or of a node's name.
struct Requirement {
  enum class Test : std::uint8_t {
    In,
    NotIn,  // holds if the label is absent
    Exists,
    Absent,
    Greater,  // compares with the only value; false unless both are 64-bit integers
    Less,
  };

  std::string key;
  Test test = Test::In;
  std::vector<std::string> values;
  bool of_name = false;  // it tests the node's name, and `key` means nothing

  bool operator==(const Requirement&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Requirement& self) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), self.key, self.test, self.values, self.of_name);
  }
};

// All must hold, so an empty one matches everything.
using Selector = std::vector<Requirement>;

// The value of a label, or null.
const std::string* find_label(const Tags& labels, std::string_view key);
bool matches(const Selector& selector, const Tags& labels, const std::string& name = {});
bool matches(const Selector& selector, const SharedLabels& labels);

}  // namespace troupe
