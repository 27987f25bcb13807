#include "tests/simulation/simulation.hpp"

#include <absl/strings/str_cat.h>

#include "tests/simulation/step_generator.hpp"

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

std::optional<Failure> run_seed(std::uint64_t seed, int steps, Coverage& coverage) {
  Failure run{seed};
  run.violation = violation_of([&] {
    FakeShim shim(seed, coverage);
    StepGenerator generator(seed);
    while (std::ssize(run.steps) < steps) shim.play(run.steps.emplace_back(generator.next(shim.ledger())));
    shim.finish();
  });
  return run.violation.empty() ? std::nullopt : std::optional(std::move(run));
}

std::string replay(std::uint64_t seed, const std::vector<CaseStep>& steps) {
  return violation_of([&] {
    Coverage coverage;
    FakeShim shim(seed, coverage);
    for (const CaseStep& step : steps) shim.play(step);
    shim.finish();
  });
}

Failure shortened(Failure failure, const std::function<std::string(const std::vector<CaseStep>&)>& fails) {
  failure.steps = without_needless_steps(std::move(failure.steps), [&](const std::vector<CaseStep>& fewer) {
    const std::string violation = fails(fewer);
    if (!violation.empty()) failure.violation = violation;
    return !violation.empty();
  });
  return failure;
}

std::string shortest_case(const Failure& failure) {
  return case_text(shortened(failure, [&](const std::vector<CaseStep>& steps) { return replay(failure.seed, steps); }));
}

std::string case_text(const Failure& failure) {
  return absl::StrCat("# ", failure.violation, "\nsimulate seed=", failure.seed, "\n", script_of(failure.steps));
}

std::string replay_case(const std::string& text) {
  const std::vector<CaseStep> steps = parse_case(text);
  return replay(std::stoull(steps.at(0).option("seed")), {std::next(steps.begin()), steps.end()});
}

}  // namespace troupe::simulation
