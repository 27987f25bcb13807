#include "messages/devices/device_selector.hpp"

namespace troupe {

DeviceSelector::DeviceSelector(std::string expression)
    : expression_(std::move(expression)), flaw_("selectors cannot be evaluated") {}

DeviceSelector::Result DeviceSelector::test(const Device& /*device*/) const { return {.error = flaw_}; }

}  // namespace troupe
