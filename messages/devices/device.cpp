#include "messages/devices/device.hpp"

namespace troupe {

const AttributeValue* Device::attribute(std::string_view qualified_name) const {
  auto found = attributes.find(qualified_name);
  if (const std::size_t slash = qualified_name.find('/');
      found == attributes.end() && slash != std::string_view::npos && qualified_name.substr(0, slash) == driver) {
    found = attributes.find(qualified_name.substr(slash + 1));
  }
  return found == attributes.end() ? nullptr : &found->second;
}

}  // namespace troupe
