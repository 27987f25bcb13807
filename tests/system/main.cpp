// Runs many seeds of the system simulation, shrinks one, or replays a script.
#include <cstdio>
#include <iostream>

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/project_files.hpp"
#include "tests/system/simulation.hpp"

namespace troupe::system_simulation {
namespace {

constexpr std::size_t listed_seeds = 40;

int soak(std::uint64_t first, std::uint64_t count) {
  std::map<std::string, std::uint64_t> coverage;
  std::map<std::string, std::vector<std::uint64_t>> failing;
  std::uint64_t failures = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const Outcome outcome = play(script_for(seed));
    for (const auto& [rule, times] : outcome.coverage) coverage[rule] += times;
    for (const auto& [rule, violation] : outcome.violations) failing[rule].push_back(seed);
    failures += outcome.violations.empty() ? 0 : 1;
  }
  for (const auto& [rule, times] : coverage) fmt::print("{:>12}  {}\n", times, rule);
  for (auto& [rule, seeds] : failing) {
    const std::size_t all = seeds.size();
    seeds.resize(std::min(all, listed_seeds));
    fmt::print("{} fails for {} seeds, such as {}\n", rule, all, fmt::join(seeds, " "));
  }
  fmt::print("{} of {} seeds pass, from {} on\n", count - failures, count, first);
  return failures == 0 ? 0 : 1;
}

// For each rule that fails, or only for the one that is given.
int shrink(std::uint64_t seed, const std::string& only) {
  const Script script = script_for(seed);
  const Outcome outcome = play(script);
  if (outcome.violations.empty()) fmt::print("# It passes.\n{}", script_of(script));
  for (const auto& [rule, violation] : outcome.violations) {
    if (only.empty() || only == rule) fmt::print("{}\n", shrunk(script, rule));
  }
  return outcome.violations.empty() ? 0 : 1;
}

int replay(const std::string& file) {
  const Outcome outcome = play(parse_case(text_of(file)), &std::cout);
  for (const auto& [rule, violation] : outcome.violations) std::cout << rule << ": " << violation << '\n';
  if (outcome.violations.empty()) std::cout << "It passes.\n";
  return outcome.violations.empty() ? 0 : 1;
}

int run(const std::vector<std::string>& arguments) {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  const bool has_seed = !arguments.empty() && absl::SimpleAtoi(arguments[0], &first);
  if (arguments.size() == 2 && has_seed && absl::SimpleAtoi(arguments[1], &count)) return soak(first, count);
  if (arguments.size() == 2 && has_seed) return shrink(first, arguments[1]);
  if (arguments.size() == 1) return has_seed ? shrink(first, "") : replay(arguments[0]);
  fmt::print(stderr, "usage: troupe-system-soak FIRST_SEED COUNT | SEED [RULE] | FILE\n");
  return 2;
}

}  // namespace
}  // namespace troupe::system_simulation

int main(int argc, char** argv) {
  try {
    return troupe::system_simulation::run({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "troupe-system-soak: %s\n", failure.what());
    return 2;
  }
}
