#pragma once

#include <array>
#include <string>

namespace troupe::system_simulation {

// Whole CPUs and GPUs.
struct Amount {
  static constexpr int unlimited = 1'000'000;
  static constexpr const char* gpu_name = "nvidia.com/gpu";
  static constexpr const char* device_name = "gpu.deviceclass.resource.k8s.io/devices";

  int cpu = 0;
  int gpu = 0;

  // Reads `CPU` or `CPU,GPU`.
  static Amount of(const std::string& text, int default_gpu = 0) {
    const std::size_t comma = text.find(',');
    return {std::stoi(text), comma == std::string::npos ? default_gpu : std::stoi(text.substr(comma + 1))};
  }
  static Amount limit_of(const std::string& text) {
    return text.empty() ? Amount{unlimited, unlimited} : of(text, unlimited);
  }

  // A type that is not asked for always fits, even where it is overcommitted.
  bool fits_in(Amount room) const { return (cpu == 0 || cpu <= room.cpu) && (gpu == 0 || gpu <= room.gpu); }

  bool operator==(const Amount&) const = default;
  Amount operator+(Amount other) const { return {cpu + other.cpu, gpu + other.gpu}; }
  Amount operator-(Amount other) const { return {cpu - other.cpu, gpu - other.gpu}; }
  Amount operator*(int times) const { return {cpu * times, gpu * times}; }
  Amount& operator+=(Amount other) { return *this = *this + other; }
  Amount& operator-=(Amount other) { return *this = *this - other; }
};

using ResourceType = int Amount::*;
inline constexpr std::array<ResourceType, 2> resource_types{&Amount::cpu, &Amount::gpu};

}  // namespace troupe::system_simulation
