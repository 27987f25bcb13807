#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "tests/simulation/dice.hpp"

namespace troupe::system_simulation {

// What the generators of scripts share: a text that grows by steps, and by options that are left to chance.
class ScriptWriter {
 protected:
  explicit ScriptWriter(std::uint64_t seed) : dice_(seed) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += '\n' + fmt::format(format, std::forward<Arguments>(arguments)...);
  }
  bool maybe(int chance, const std::string& word) {
    const bool chosen = dice_.percent(chance);
    if (chosen) text_ += ' ' + word;
    return chosen;
  }
  bool maybe(int chance, const char* key, std::initializer_list<const char*> values) {
    return maybe(chance, fmt::format("{}={}", key, dice_.one_of(values)));
  }
  // For the first step. It rolls no dice, so that a seed's world is the same whatever its GPUs are.
  void choose_gpu_kind(std::uint64_t seed) {
    if (seed % 5 < 3) text_ += seed % 5 < 2 ? " claims" : " extended-resources";
  }

  simulation::Dice dice_;
  std::string text_;
};

}  // namespace troupe::system_simulation
