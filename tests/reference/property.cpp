#include "tests/reference/property.hpp"

#include <cstdlib>
#include <sstream>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "tests/reference/generator.hpp"
#include "tests/reference/shrinker.hpp"

namespace troupe::reference {

// RapidCheck would print the value; the failure's message already has the scenario in readable form.
// NOLINTNEXTLINE(readability-identifier-naming): RapidCheck looks for this name
void showValue(const Scenario&, std::ostream& out) { out << "see the message"; }

namespace {

rc::Seq<Scenario> simpler_than(const Scenario& scenario) {
  return rc::seq::map(rc::seq::fromContainer(simplifications_of(scenario)), [scenario](const Simplification& simplify) {
    Scenario simpler = scenario;
    simplify(simpler);
    return simpler;
  });
}

rc::Gen<Scenario> scenarios() {
  return
      [](rc::Random random, int) { return rc::shrinkable::shrinkRecur(random_scenario(random.next()), &simpler_than); };
}

// RC_PARAMS="seed=7 max_success=10000" overrides them. RapidCheck's own default would be a new seed for each run.
rc::detail::TestParams parameters() {
  const char* given = std::getenv("RC_PARAMS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  const rc::detail::Configuration defaults{.testParams = {.seed = 1, .maxSuccess = 300}};
  return rc::detail::configFromString(given != nullptr ? given : "", defaults).testParams;
}

}  // namespace

Verdict check_scenarios(const std::function<std::string(const Scenario&)>& fault_in) {
  const auto property = [&] {
    const std::string fault = fault_in(*scenarios());
    if (!fault.empty()) RC_FAIL("\n" + fault);
  };
  const rc::detail::TestParams run = parameters();
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      rc::detail::checkProperty(rc::detail::toProperty(property), {}, run, silent, {});
  std::ostringstream report;
  if (!result.is<rc::detail::SuccessResult>()) {
    report << "RC_PARAMS=\"seed=" << run.seed << " max_success=" << run.maxSuccess << "\"\n";
    rc::detail::printResultMessage(result, report);
  }
  return {report.str(), static_cast<std::size_t>(run.maxSuccess)};
}

}  // namespace troupe::reference
