#include "tests/simulation/simulation.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "tests/simulation/mischief.hpp"

namespace troupe::simulation {
namespace {

// Whatever is thrown counts: a dead actor reaches here as an exception too.
template <class Play>
std::string violation_of(const Play& play) {
  try {
    play();
    return {};
  } catch (const std::exception& violation) {
    return violation.what();
  }
}

}  // namespace

std::optional<Failure> run_seed(std::uint64_t seed, int steps, Census& census) {
  Failure run{seed};
  run.violation = violation_of([&] {
    StandIn stand_in(seed, census);
    Mischief mischief(seed);
    while (std::ssize(run.steps) < steps) stand_in.play(run.steps.emplace_back(mischief.next(stand_in.ledger())));
    stand_in.finish();
  });
  return run.violation.empty() ? std::nullopt : std::optional(std::move(run));
}

std::string replay(std::uint64_t seed, const std::vector<CaseStep>& steps) {
  return violation_of([&] {
    Census census;
    StandIn stand_in(seed, census);
    for (const CaseStep& step : steps) stand_in.play(step);
    stand_in.finish();
  });
}

Failure shortened(Failure failure, const std::function<std::string(const std::vector<CaseStep>&)>& fails) {
  for (std::ptrdiff_t span = std::ssize(failure.steps) / 2; span > 0;) {
    const std::size_t before = failure.steps.size();
    // The first step registers, and stays.
    for (std::ptrdiff_t end = std::ssize(failure.steps); end > 1; end -= span) {
      std::vector<CaseStep> fewer = failure.steps;
      fewer.erase(fewer.begin() + std::max<std::ptrdiff_t>(1, end - span), fewer.begin() + end);
      if (std::string violation = fails(fewer); !violation.empty())
        failure = {failure.seed, std::move(fewer), std::move(violation)};
    }
    if (span > 1 || failure.steps.size() == before) span /= 2;
  }
  return failure;
}

std::string shortest_case(const Failure& failure) {
  return case_text(shortened(failure, [&](const std::vector<CaseStep>& steps) { return replay(failure.seed, steps); }));
}

std::string case_text(const Failure& failure) {
  std::string text = absl::StrCat("# ", failure.violation, "\nsimulate seed=", failure.seed, "\n");
  for (const CaseStep& step : failure.steps) {
    text += step.verb;
    for (const std::string& word : step.words) absl::StrAppend(&text, " ", word);
    for (const auto& [key, value] : step.options) absl::StrAppend(&text, " ", key, "=", value);
    if (!step.block.empty()) absl::StrAppend(&text, "\n  ", absl::StrReplaceAll(step.block, {{"\n", "\n  "}}));
    text += '\n';
  }
  return text;
}

std::string replay_case(const std::string& text) {
  const std::vector<CaseStep> steps = parse_case(text);
  return replay(std::stoull(steps.at(0).option("seed")), {std::next(steps.begin()), steps.end()});
}

}  // namespace troupe::simulation
