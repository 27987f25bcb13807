#include "tests/reference/comparison.hpp"

#include <stdexcept>

#include <absl/strings/str_cat.h>

#include "messages/views.hpp"
#include "tests/support/case_script.hpp"
#include "tests/support/virtual_scheduler.hpp"

namespace troupe::reference {
namespace {

WireRequest single_request(const std::vector<CaseStep>& steps) {
  WireRequest whole = request_of(steps.front()).value();
  std::visit(
      [&]<class Wire>(Wire& wire) {
        for (std::size_t place = 1; place < steps.size(); ++place) {
          wire.MergeFrom(std::get<Wire>(request_of(steps[place]).value()));
        }
      },
      whole);
  return whole;
}

void play_round(VirtualScheduler& scheduler, const Round& round) {
  const std::vector<CaseStep> steps = parse_case(round.steps);
  const CaseStep& first = steps.front();
  if (first.verb == "register") {
    const std::string refusal = scheduler.register_with(first.block);
    if (!refusal.empty()) throw std::runtime_error(refusal);
  } else if (first.verb == "sleep") {
    scheduler.core().advance(std::chrono::seconds(std::stoi(first.words.at(0))));
  } else {
    scheduler.send(single_request(steps));
    scheduler.core().run();
  }
}

// Where an ask runs is what the resource manager was told; only the applications know of reservations.
class Observer {
 public:
  Outcome outcome_of(VirtualScheduler& scheduler) {
    for (const WireResponse& response : scheduler.take_responses()) {
      if (const auto* allocations = std::get_if<si::v1::AllocationResponse>(&response)) hear(*allocations);
    }
    Outcome outcome;
    const PartitionView view = scheduler.core().query({.partition = "default", .applications = {.wanted = true}});
    for (const ApplicationViewPtr& application : view.applications) {
      for (const WaitingAsk& waiting : application->asks) {
        const NodeRef& node = waiting.reservation.node;
        outcome[waiting.ask->key] = node ? "reserves " + node->name : "waits";
      }
    }
    for (const auto& [key, node] : running_) outcome[key] += "runs on " + node;
    return outcome;
  }

 private:
  void hear(const si::v1::AllocationResponse& response) {
    for (const auto& allocation : response.new_()) running_[allocation.allocationkey()] += allocation.nodeid();
    for (const auto& release : response.released()) running_.erase(release.allocationkey());
  }

  std::map<std::string, std::string> running_;
};

std::string differences(Outcome predicted, Outcome seen) {
  if (predicted == seen) return "";
  for (const auto& entry : seen) predicted.try_emplace(entry.first, "is gone");
  std::string text;
  for (const auto& [key, fate] : predicted) {
    const std::string& actual = seen.try_emplace(key, "is gone").first->second;
    if (actual != fate) absl::StrAppend(&text, "# ", key, " ", actual, ", but in the reference it ", fate, "\n");
  }
  return text;
}

}  // namespace

std::string first_disagreement(const std::vector<Round>& rounds, std::uint64_t delivery_seed) {
  VirtualScheduler scheduler(delivery_seed);
  Observer observer;
  std::string script = absl::StrCat("# Delivery seed ", delivery_seed, ". Each paragraph is a single request.\n");
  for (const Round& round : rounds) {
    absl::StrAppend(&script, round.steps, "\n");
    try {
      play_round(scheduler, round);
      const std::string report = differences(round.outcome, observer.outcome_of(scheduler));
      if (!report.empty()) return script + report;
    } catch (const std::exception& failure) {
      return absl::StrCat(script, "# ", failure.what(), "\n");
    }
  }
  return "";
}

}  // namespace troupe::reference
