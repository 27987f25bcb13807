#include "runtime/wording/device_words.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "messages/devices/device.hpp"
#include "runtime/config/quantity.hpp"

namespace troupe {
namespace {

const std::string* text_attribute(const Device& device, const char* name) {
  return std::get_if<std::string>(device.attribute(device.driver + '/' + name));
}

}  // namespace

// The names are those of NVIDIA's, AMD's, Intel's and DRANET's drivers.
std::string description_of(const Device& device) {
  std::vector<std::string> parts;
  for (const char* name : {"productName", "model", "family", "ifName", "type"}) {
    if (const std::string* text = text_attribute(device, name); text != nullptr && parts.empty())
      parts.push_back(*text);
  }
  if (const std::string* profile = text_attribute(device, "profile")) parts.push_back(*profile);
  for (const auto& [name, capacity] : device.capacity) {
    if (name == "memory" || name.ends_with("/memory")) parts.push_back(capacity_text(capacity.amount));
  }
  return absl::StrJoin(parts, ", ");
}

std::string capacity_text(Nanos amount) {
  constexpr Nanos per_thousandth = nanos_per_unit / 1000;
  if (amount % nanos_per_unit == 0) return config::format_quantity("memory", amount / nanos_per_unit);
  return amount % per_thousandth == 0 ? fmt::format("{}m", amount / per_thousandth) : fmt::format("{}n", amount);
}

std::string type_label(std::string_view type, bool of_one) {
  return absl::StrReplaceAll({type.data(), type.size()},
                             {{".deviceclass.resource.k8s.io/devices", of_one ? " device" : " devices"}});
}

}  // namespace troupe
