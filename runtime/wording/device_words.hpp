#pragma once

#include <string>
#include <string_view>

#include "messages/quantity.hpp"

namespace troupe {

struct Device;

// Such as `NVIDIA H100, 1g.10gb, 10Gi`: what the usual attributes say that it is. It may be empty.
std::string description_of(const Device& device);

// As a Kubernetes quantity, such as `80Gi` or `500m`.
std::string capacity_text(Nanos amount);

// A resource type for a table: `gpu.example.com devices` for the devices of that class. Other types keep their names.
std::string type_label(std::string_view type, bool of_one = false);

}  // namespace troupe
