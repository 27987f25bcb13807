#include "tests/reference/real_core.hpp"

#include <stdexcept>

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

}  // namespace

RealCore::RealCore(std::uint64_t delivery_seed)
    : scheduler_(std::make_unique<VirtualScheduler>(delivery_seed, options_for_seed(delivery_seed))),
      script_("# Delivery seed " + std::to_string(delivery_seed) + ". Each paragraph is a single request.\n") {}

RealCore::~RealCore() = default;

Observation RealCore::play(const std::string& steps) {
  if (!steps.empty()) {
    script_ += steps + "\n";
    send(steps);
  }
  return observe();
}

void RealCore::send(const std::string& text) {
  const std::vector<CaseStep> steps = parse_case(text);
  const CaseStep& first = steps.front();
  if (first.verb == "register") {
    const std::string refusal = scheduler_->register_with(first.block);
    if (!refusal.empty()) throw std::runtime_error(refusal);
  } else if (first.verb == "sleep") {
    scheduler_->core().advance(std::chrono::seconds(std::stoi(first.words.at(0))));
  } else {
    scheduler_->send(single_request(steps));
    scheduler_->core().run();
  }
}

// Where an ask runs is taken from what the resource manager is told. It is not told of reservations.
Observation RealCore::observe() {
  Observation seen;
  for (const WireResponse& response : scheduler_->take_responses()) {
    const auto* news = std::get_if<si::v1::AllocationResponse>(&response);
    if (news == nullptr) continue;
    // Appending makes a second allocation of the same ask show.
    for (const auto& allocation : news->new_()) running_[allocation.allocationkey()] += allocation.nodeid();
    for (const auto& release : news->released()) {
      if (release.terminationtype() == si::v1::PREEMPTED_BY_SCHEDULER) {
        seen.evicted.insert(release.allocationkey());
      } else {
        running_.erase(release.allocationkey());
      }
    }
  }
  const PartitionView view = scheduler_->core().query({.partition = "default", .applications = {.wanted = true}});
  for (const ApplicationViewPtr& application : view.applications) {
    for (const WaitingAsk& waiting : application->asks) {
      const NodeRef& node = waiting.reservation.node;
      seen.outcome[waiting.ask->key] = node ? "reserves " + node->name : "waits";
      if (node && waiting.reservation.awaits_victims) seen.awaiting_victims[waiting.ask->key] = node->name;
    }
  }
  for (const auto& [key, node] : running_) seen.outcome[key] += "runs on " + node;
  seen.running = running_;
  return seen;
}

}  // namespace troupe::reference
