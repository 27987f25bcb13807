#pragma once

#include <memory>
#include <string>

#include "messages/devices/device.hpp"

namespace troupe {

// A compiled CEL expression that says whether a device will do. It is immutable, so threads may share it.
class DeviceSelector {
 public:
  struct Result {
    bool matches = false;
    std::string error;  // if it is not empty, nothing is known
  };

  explicit DeviceSelector(std::string expression);

  const std::string& expression() const { return expression_; }
  // Why it cannot be evaluated on any device. Empty if it can.
  const std::string& flaw() const { return flaw_; }
  Result test(const Device& device) const;

 private:
  struct Compiled;

  std::string expression_;
  std::string flaw_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace troupe
