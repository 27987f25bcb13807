#pragma once

#include "messages/devices/device.hpp"

namespace troupe {

// With an attribute of each type, and one in another domain.
inline Device sample_device() {
  return {.driver = "gpu.example.com",
          .name = "gpu-3",
          .attributes = {{"model", std::string("H100")},
                         {"index", std::int64_t{3}},
                         {"sriov", true},
                         {"driverVersion", Version{"1.2.3-rc.1"}},
                         {"dra.net/ifName", std::string("eth0")}},
          .capacity = {{"memory", {.amount = Nanos{80} * 1024 * 1024 * 1024 * 1'000'000'000}}}};
}

}  // namespace troupe
