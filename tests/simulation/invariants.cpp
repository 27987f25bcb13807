#include "tests/simulation/invariants.hpp"

#include <fmt/format.h>

#include "runtime/health/audit.hpp"

namespace troupe::simulation {
namespace {

template <class... Values>
void require(bool holds, fmt::format_string<Values...> complaint, Values&&... values) {
  if (!holds) throw Violation(fmt::format(complaint, std::forward<Values>(values)...));
}

void require_total(std::string_view owner, const Resources& booked, const Resources& on_the_wire) {
  if (booked == on_the_wire) return;
  throw Violation(fmt::format("{} has {}, but the wire says {}", owner, to_string(booked), to_string(on_the_wire)));
}

void check_nodes(const Moment& moment) {
  require(moment.view.nodes.size() == moment.ledger.nodes.size(), "the number of nodes differs");
  for (const NodeViewPtr& node : moment.view.nodes) {
    const std::string& name = node->node->name;
    const Machine& machine = at_or_empty(moment.ledger.nodes, name);
    Resources used = node->allocated + node->occupied;
    for (const Allocation& allocation : node->allocations) {
      if (allocation.stage == Allocation::Stage::Incoming) used -= allocation.ask->size();  // the wire never shows it
    }
    require_total(name, node->room.capacity, machine.capacity);
    require_total(name, used, at_or_empty(moment.totals.nodes, name));
    require(node->room.drained == machine.drained, "{} is drained in one ledger only", name);
  }
}

// Returns how many pods it has.
std::size_t check_application(const Ledger& ledger, const ApplicationView& application) {
  const std::string& name = application.spec->name;
  const Job& job = at_or_empty(ledger.jobs, name);
  require(job.live, "{} lives on in the scheduler", name);
  require(name_of(application.state) == job.state, "{} is {}, but was last said to be {}", name,
          name_of(application.state), job.state);
  require(application.queue == job.queue, "{} is in {}, not {}", name, application.queue, job.queue);
  const auto same = [&](const Ask& ask, const std::string& node, bool releasing) {
    const Pod& pod = at_or_empty(ledger.pods, {name, ask.key});
    require_total(ask.key, ask.size(), pod.size);
    require(pod.node == node, "{} is on '{}', but the wire says '{}'", ask.key, node, pod.node);
    require(pod.release.has_value() == releasing, "{} is being released in one ledger only", ask.key);
  };
  for (const WaitingAsk& waiting : application.asks) same(*waiting.ask, "", false);
  for (const auto& [allocation, node] : application.in_flight) same(*allocation.ask, "", false);
  std::size_t replacing = 0;
  for (const auto& [allocation, node] : application.allocations) {
    same(*allocation.ask, node->name, allocation.stage != Allocation::Stage::Running);
    replacing += allocation.stage == Allocation::Stage::Replacing ? 1 : 0;
  }
  require(application.in_flight.size() <= replacing, "{} has an ask in flight with no placeholder to wait for", name);
  return application.asks.size() + application.in_flight.size() + application.allocations.size();
}

struct Holding {
  int asks = 0;
  int real = 0;
  int allocations = 0;
  int unreleased = 0;
  // Those that were there at the last quiet moment too.
  int old_pending_placeholders = 0;
  int old_real_pods = 0;
};

void check_state(const std::string& name, const Job& job, const Holding& holding) {
  const std::string& state = job.state;
  const bool empty = holding.asks + holding.allocations == 0;
  require(job.live || empty, "{} has ended, and its pods were never released", name);
  require(!job.began_running || job.held_allocation, "{} became Running on asks alone", name);
  require(!job.began_completing || holding.old_real_pods == 0, "{} was Completing while it had work", name);
  if (!job.live) return;
  require(state != "New" || empty, "{} has asked, and is still New", name);
  require(!empty || state == "New" || state == "Completing" || (state == "Accepted" && job.may_idle),
          "{} holds nothing, and is {}", name, state);
  require(holding.real == 0 || state == "Running" || state == "Resuming" || state == "Failing",
          "{} runs a pod, and is {}", name, state);
  require(state != "Completing" || holding.asks == 0, "{} is Completing with an ask", name);
  require(state != "Failing" || holding.asks + holding.unreleased == 0, "{} is Failing, and keeps a pod", name);
  require(!job.timed_out || holding.old_pending_placeholders == 0, "{} keeps a pending placeholder past its timeout",
          name);
}

// Usage may stay above a bound that was passed by other means, but not grow there.
bool grew_past(const Resources& before, const Resources& after, const Resources& bound) {
  return std::any_of(after.begin(), after.end(), [&](const Resources::Entry& used) {
    return used.amount() > std::max(before[used.type()], bound.find(used.type()).value_or(used.amount()));
  });
}

bool is_over(const Resources& usage, const Resources& bound, const Resources& in_types_of) {
  return std::any_of(bound.begin(), bound.end(), [&](const Resources::Entry& most) {
    return in_types_of[most.type()] > 0 && usage[most.type()] > most.amount();
  });
}

void check_placement(const Moment& moment, const Pod& pod, const Job& job) {
  const std::string& key = pod.sent.allocationkey();
  const bool may_be_a_replacement = !pod.is_placeholder() && !pod.sent.taskgroupname().empty();
  if (const Machine& machine = at_or_empty(moment.ledger.nodes, pod.node);
      !machine.disturbed && !may_be_a_replacement) {
    require(!machine.drained || !pod.required_node().empty(), "{} was placed on a drained node", key);
    const Resources others = moment.totals.nodes.at(pod.node) - pod.size;
    require(pod.size.fits_in(machine.capacity - others), "{} was placed where it does not fit", key);
  }
  if (moment.ledger.disturbed) return;
  for (const Bound& bound : bounds_on(job, moment.ledger)) {
    const Resources& usage = moment.totals.accounts.at(bound.account);
    const bool passed = may_be_a_replacement
                            ? grew_past(at_or_empty(moment.totals_before.accounts, bound.account), usage, *bound.max)
                            : is_over(usage, *bound.max, moment.ledger.charge_on(pod.node, pod.size));
    require(!passed, "{} was placed past the bound of {} {}", key, bound.account.first, bound.account.second);
  }
}

}  // namespace

void check_against_ledger(const Moment& moment) {
  const Ledger& ledger = moment.ledger;
  for (const Finding& finding : audit(moment.view)) {
    require(finding.kind == Finding::Kind::NodeOvercommitted, "the audit says: {}", finding.text);
  }
  check_nodes(moment);
  std::size_t pods = 0;
  for (const ApplicationViewPtr& application : moment.view.applications)
    pods += check_application(ledger, *application);
  require(pods == ledger.pods.size(), "the scheduler has {} asks and allocations, and the wire says {}", pods,
          ledger.pods.size());
  const auto live =
      std::count_if(ledger.jobs.begin(), ledger.jobs.end(), [](const auto& each) { return each.second.live; });
  require(std::ssize(moment.view.applications) == live, "the scheduler has lost an application");

  std::map<QueueId, std::string> paths;
  for (const QueueOfferPtr& queue : moment.view.queues) {
    const std::string& path = paths[queue->id] = queue->settings->path;
    require_total(path, queue->resources.allocated, at_or_empty(moment.totals.accounts, {path, ""}));
  }
  for (const LimitUsageView& limit_usage : moment.view.limit_usages) {
    const std::string account = (limit_usage.of_group ? "group " : "user ") + limit_usage.name;
    require_total(account, limit_usage.usage,
                  at_or_empty(moment.totals.accounts, {paths.at(limit_usage.queue), account}));
  }
}

void check_states(const Moment& moment) {
  std::map<std::string, Holding> holdings;
  for (const auto& [name, pod] : moment.ledger.pods) {
    Holding& holding = holdings[name.first];
    ++(pod.allocated() ? holding.allocations : holding.asks);
    holding.real += pod.allocated() && !pod.is_placeholder();
    holding.unreleased += pod.allocated() && !pod.release;
    holding.old_pending_placeholders += !pod.allocated() && pod.is_placeholder() && !pod.fresh;
    holding.old_real_pods += !pod.is_placeholder() && !pod.fresh;
  }
  for (const auto& [name, job] : moment.ledger.jobs) check_state(name, job, holdings[name]);
}

void check_bounds(const Moment& moment) {
  const Ledger& ledger = moment.ledger;
  for (const auto& [name, pod] : ledger.pods) {
    if (pod.placed) check_placement(moment, pod, ledger.jobs.at(name.first));
  }
  for (const auto& [path, running] : moment.totals.running) {
    const std::uint64_t most = at_or_empty(ledger.queues, path).quota.max_applications;
    const bool fine = most == 0 || running <= std::max(most, at_or_empty(moment.totals_before.running, path));
    require(fine || ledger.disturbed, "{} has started more applications than it may", path);
  }
}

std::size_t check_whole_gangs(const Moment& moment) {
  const Ledger& ledger = moment.ledger;
  std::set<std::string> placed;
  for (const auto& [name, pod] : ledger.pods) {
    if (pod.placed && pod.is_placeholder() && ledger.is_placed_whole(ledger.jobs.at(name.first)))
      placed.insert(name.first);
  }
  for (const auto& [name, pod] : ledger.pods) {
    const bool was_waiting = pod.is_placeholder() && !pod.allocated() && !pod.fresh && !pod.sent_again;
    require(ledger.disturbed || !was_waiting || !placed.contains(name.first), "{} was placed in part", name.first);
  }
  return ledger.disturbed ? 0 : placed.size();
}

}  // namespace troupe::simulation
