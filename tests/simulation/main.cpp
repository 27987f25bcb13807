// Runs many seeds of the fault simulation, or replays one case.
#include <cstdio>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "tests/simulation/simulation.hpp"
#include "tests/support/project_files.hpp"

namespace troupe::simulation {
namespace {

constexpr int steps_per_seed = 200;

int soak(std::uint64_t first, std::uint64_t count) {
  Coverage coverage;
  std::uint64_t failures = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const auto failure = run_seed(seed, steps_per_seed, coverage);
    if (!failure) continue;
    fmt::print(stderr, "seed {} fails: {}\n", seed, failure->violation);
    if (failures++ == 0) fmt::print("This case repeats seed {}:\n{}\n", seed, shortest_case(*failure));
  }
  for (const auto& [what, times] : coverage) fmt::print("{:>12}  {}\n", times, what);
  fmt::print("{} of {} seeds of {} steps pass, from {} on\n", count - failures, count, steps_per_seed, first);
  return failures == 0 ? 0 : 1;
}

int run(const std::vector<std::string>& arguments) {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  if (arguments.size() == 2 && absl::SimpleAtoi(arguments[0], &first) && absl::SimpleAtoi(arguments[1], &count))
    return soak(first, count);
  if (arguments.size() != 1 || !arguments[0].ends_with(".case")) {
    fmt::print(stderr, "usage: troupe-soak FIRST_SEED COUNT\n       troupe-soak FILE.case\n");
    return 2;
  }
  const std::string violation = replay_case(text_of(arguments[0]));
  fmt::print("{}\n", violation.empty() ? "it passes" : violation);
  return violation.empty() ? 0 : 1;
}

}  // namespace
}  // namespace troupe::simulation

int main(int argc, char** argv) {
  try {
    return troupe::simulation::run({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "troupe-soak: %s\n", failure.what());
    return 2;
  }
}
