#include "tests/simulation/true_reasons.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/wording/remedy.hpp"
#include "runtime/wording/sentences.hpp"
#include "tests/simulation/held_quota.hpp"

namespace troupe::simulation {
namespace {

// One reason of one job, held against the ledger.
class Claim {
 public:
  Claim(const Moment& moment, const std::string& name, const SharedReason& shared)
      : moment_(moment), name_(name), job_(moment.ledger.jobs.at(name)), shared_(shared), reason_(*shared.reason) {}

  void check() const {
    using enum Reason::Code;
    expect(reason_.code != Next, "the scheduler is at rest");
    const bool passes_by_itself = reason_.code == GangIncomplete || reason_.code == AwaitingRelease;
    expect(!sentence_of(reason_).empty() && (passes_by_itself || !remedy_for(shared_).empty()), "it lacks its words");
    if (reason_.gap) expect(reason_.gap->missing() > 0, "nothing is missing");
    if (reason_.gap && reason_.gap->resource) check_asked();
    if (reason_.is_limit()) check_limit();
    if (!reason_.held_for.empty()) {
      expect(moment_.ledger.is_placed_whole(moment_.ledger.jobs.at(reason_.held_for)), "that is no whole gang");
    } else if (reason_.gang) {
      check_gang();
    } else if (reason_.code == NeverFits || reason_.code == NoRoom || reason_.code == Constraints) {
      check_nodes();
    }
    if (reason_.code == AwaitingRelease) {
      const auto& pods = moment_.ledger.pods;
      expect(std::any_of(pods.begin(), pods.end(), [](auto& pod) { return pod.second.release; }), "none is under way");
    }
    check_holders();
  }

 private:
  void expect(bool holds, std::string_view fault) const {
    if (!holds) throw Violation(fmt::format("{} is told \"{}\", but {}", name_, sentence_of(reason_), fault));
  }

  template <class Test>
  std::size_t count_pods(const Test& test) const {
    const auto& pods = moment_.ledger.pods;
    return static_cast<std::size_t>(std::count_if(
        pods.begin(), pods.end(), [&](auto& pod) { return pod.first.first == name_ && test(pod.second); }));
  }

  void check_asked() const {
    const ResourceType type = intern_resource_type(plain_name(name_of(*reason_.gap->resource))).value();
    const Amount asked = reason_.gap->asked;
    const auto is_meant = [&](const Pod& pod) { return !pod.allocated() && pod.size[type] == asked; };
    Amount whole_gang = 0;
    for (const auto& [name, pod] : moment_.ledger.pods) {
      if (name.first == name_ && pod.is_placeholder() && !pod.allocated()) whole_gang += pod.size[type];
    }
    // A gang may need only some of its members on the flavor.
    const bool is_of_gang = type == reason_.gap->resource ? whole_gang == asked : whole_gang >= asked;
    const bool is_declared =
        reason_.code == Reason::Code::NeverFits && resources_of(job_.request.placeholderask())[type] == asked;
    expect(count_pods(is_meant) > 0 || is_declared || (moment_.ledger.is_placed_whole(job_) && is_of_gang),
           "it asks for no such amount");
  }

  void check_limit() const {
    const Reason::Gap& gap = *reason_.gap;
    std::string party;
    if (!reason_.user.empty()) party = "user " + reason_.user;
    if (!reason_.group.empty()) party = "group " + reason_.group;
    const std::vector<Bound> bounds = bounds_on(job_, moment_.ledger);
    const auto bound = std::find_if(bounds.begin(), bounds.end(), [&](const Bound& each) {
      return each.account == Bound::Account(reason_.queue, party);
    });
    expect(bound != bounds.end(), "no such limit applies to it");
    const HeldQuota held(moment_, bound->account);
    if (!gap.resource) {
      expect(gap.limit == Amount{bound->max_applications}, "the count allowed is another");
      expect(!party.empty() || gap.used == Amount{at_or_empty(moment_.totals.running, reason_.queue)},
             "another number runs");
      return;
    }
    const Resources& max = bound->account == Bound::Account("root", "") ? moment_.view.capacity : *bound->max;
    expect(max.find(*gap.resource) == gap.limit, "the limit is another");
    expect(moment_.totals.accounts.at(bound->account)[*gap.resource] == gap.used - gap.held, "the usage is another");
    expect(gap.held >= 0 && gap.held <= held.resources[*gap.resource], "less is held");
  }

  void check_nodes() const {
    const auto& nodes = moment_.ledger.nodes;
    std::size_t counted = 0;
    for (const auto& [obstacle, count] : reason_.nodes) counted += count;
    const bool required = count_pods([&](const Pod& pod) { return pod.required_node() == reason_.node; }) > 0;
    expect(counted == nodes.size() || (required && counted == nodes.count(reason_.node)), "the nodes do not add up");
    if (!reason_.gap) return;
    const Reason::Gap& gap = *reason_.gap;
    Amount capacity = 0;
    for (const NodeViewPtr& node : moment_.view.nodes) {
      if (!reason_.node.empty() && node->node->name != reason_.node) continue;
      capacity = std::max(capacity, nodes.at(node->node->name).capacity[*gap.resource]);
      const Amount used = (node->allocated + node->occupied)[*gap.resource];
      expect(reason_.code != Reason::Code::NoRoom || gap.used == used, "the node's usage is another");
    }
    expect(gap.limit == capacity, "the capacity is another");
  }

  void check_gang() const {
    expect(
        reason_.gang->needed == count_pods([](const Pod& pod) { return pod.is_placeholder(); }) &&
            reason_.gang->placed == count_pods([](const Pod& pod) { return pod.is_placeholder() && pod.allocated(); }),
        "its placeholders are others");
    expect(!reason_.gap || reason_.gap->limit == moment_.view.capacity[*reason_.gap->resource],
           "the cluster has another size");
    expect(reason_.until == never || reason_.gang->placed > 0, "no placeholder has started that timer");
  }

  void check_holders() const {
    for (const Holder& holder : shared_.holders) {
      Amount held = 0;
      for (const auto& [name, pod] : moment_.ledger.pods) {
        if (name.first == holder.application && pod.allocated())
          held += moment_.ledger.charge_on(pod.node, pod.size)[*reason_.gap->resource];
      }
      for (const ApplicationViewPtr& application : moment_.view.applications) {
        if (application->spec->name != holder.application) continue;
        held += application->in_flight_charge[*reason_.gap->resource];
        if (reason_.is_quota()) held += awaiting_in(*application)[*reason_.gap->resource];
      }
      expect(held == holder.amount && held <= shared_.holders.front().amount, "a holder has another amount");
    }
    const bool is_held = reason_.is_quota() && reason_.gap->used > 0;
    expect(!is_held || !shared_.holders.empty(), "no holder is named");
  }

  const Moment& moment_;
  const std::string& name_;
  const Job& job_;
  const SharedReason& shared_;
  const Reason& reason_;
};

}  // namespace

void check_reasons(const Moment& moment, const Explanation& explanation) {
  std::size_t waiting = 0;
  for (const auto& [name, pod] : moment.ledger.pods)
    waiting += name.first == explanation.application && !pod.allocated();
  std::size_t explained = 0;
  for (const SharedReason& each : explanation.reasons) {
    Claim(moment, explanation.application, each).check();
    explained += each.asks;
  }
  if (explained != waiting || explanation.reasons.empty() != (waiting == 0)) {
    throw Violation(
        fmt::format("{} has {} waiting asks, and reasons for {}", explanation.application, waiting, explained));
  }
}

}  // namespace troupe::simulation
