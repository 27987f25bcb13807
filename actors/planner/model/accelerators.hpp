#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "messages/resources.hpp"

namespace troupe {

// Counts a node's accelerators, of whatever types.
class Accelerators {
 public:
  struct Count {
    double all = 0;
    double free = 0;
  };

  // With no list, the types' names decide.
  explicit Accelerators(std::optional<std::vector<ResourceType>> listed = {}) : listed_(std::move(listed)) {}

  // `taken` counts as not free. DRA devices can appear under several types, such as their class and its extended
  // resource name. So a class and another type of equal capacity count once.
  Count on(const Resources& capacity, const Resources& free, const Resources& taken = {}) const;

 private:
  enum class Kind : std::uint8_t { Unknown, Other, Accelerator, DeviceClass };

  Kind kind_of(ResourceType type) const;

  std::optional<std::vector<ResourceType>> listed_;
  mutable std::vector<Kind> kinds_;  // by type, filled in at first sight
};

}  // namespace troupe
