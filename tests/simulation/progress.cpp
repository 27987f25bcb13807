#include "tests/simulation/progress.hpp"

#include <algorithm>

#include "tests/simulation/held_quota.hpp"

namespace troupe::simulation {
namespace {

bool is_cut_off(const Job& job, const Ledger& ledger) {
  if (!at_or_empty(ledger.queues, job.queue).leaf) return true;
  return at_or_empty(ledger.queues, job.queue.substr(0, job.queue.rfind('.'))).leaf;
}

bool bounds_allow(const Moment& moment, const Job& job, const Resources& size) {
  for (const Bound& bound : bounds_on(job, moment.ledger)) {
    Resources headroom = *bound.max;
    const HeldQuota held(moment, bound.account);
    headroom.use_up(moment.totals.accounts.at(bound.account) + held.resources);
    if (!size.within(headroom)) return false;
    if (job.state == "Running" || bound.max_applications == 0) continue;
    const bool of_a_queue = bound.account.second.empty();
    if (!of_a_queue || at_or_empty(moment.totals.running, bound.account.first) >= bound.max_applications) return false;
  }
  return true;
}

// Whether the job's pods in task groups all run in the node's domain, if it has a topology.
bool is_in_the_domain(const Moment& moment, const std::string& name, const NodeView& node) {
  const Job& job = moment.ledger.jobs.at(name);
  const auto key = job.request.tags().find("troupe/topology");
  if (key == job.request.tags().end()) return true;
  const std::string* domain = find_label(node.node->attributes, key->second);
  return std::ranges::none_of(moment.view.nodes, [&](const NodeViewPtr& other) {
    const std::string* its_domain = find_label(other->node->attributes, key->second);
    const auto is_a_member = [&](const Allocation& each) {
      return each.ask->application == name && !each.ask->task_group.empty();
    };
    return std::ranges::any_of(other->allocations, is_a_member) &&
           (domain == nullptr || its_domain == nullptr || *domain != *its_domain);
  });
}

bool has_room(const NodeView& node, const Ask& ask) {
  const auto& holds = node.room.reservations;
  const bool open = ask.required_node.empty() ? !node.room.drained && (holds.empty() || node.room.is_reserved_for(ask))
                                              : ask.required_node == node.node->name;
  return open && ask.size().fits_in(node.room.free);
}

// Equal members fit if they fit one after another, on any nodes of one domain.
bool has_room_for_all(const Moment& moment, const WaitingGang& gang) {
  const std::string& key = gang.application->spec->topology;
  const Resources& size = gang.members.front()->size;
  std::map<std::string, std::size_t> places;
  std::map<std::string, Resources> charges;
  for (const NodeViewPtr& node : moment.view.nodes) {
    const std::string* domain = key.empty() ? &key : find_label(node->node->attributes, key);
    if (domain == nullptr || node->room.drained || !node->room.reservations.empty()) continue;
    if (!is_in_the_domain(moment, gang.application->spec->name, *node)) continue;
    for (Resources free = node->room.free; size.fits_in(free); free -= size) {
      const Resources with_it = charges[*domain] + moment.ledger.charge_on(node->node->name, size);
      if (!bounds_allow(moment, *gang.job, with_it)) break;
      charges[*domain] = with_it;
      if (++places[*domain] == gang.members.size()) return true;
    }
  }
  return false;
}

// An ask, or all the placeholders of a whole gang, that has room and quota.
struct Runnable {
  const Job& job;
  Resources size;
  std::int32_t priority = 0;
};

bool is_owed_a_loan(const Moment& moment, const Job& job, Time start) {
  if (start == never || job.limit() == Duration()) return false;
  if (!job.ever_allocated || job.may_start_anew) return moment.now + job.limit() <= start;
  return job.earliest_end > moment.now && job.latest_end <= start;
}

bool may_hold_back(const Moment& moment, const WaitingGang& gang, const Runnable& work) {
  if (!gang.may_be_first || gang.job == &work.job) return false;
  if (work.job.queue == gang.job->queue && work.priority > gang.application->priority) return false;
  const std::vector<Bound> bounds = bounds_on(*gang.job, moment.ledger);
  if (std::any_of(bounds.begin(), bounds.end(), [](const Bound& each) { return each.max_applications > 0; }))
    return true;
  if (is_owed_a_loan(moment, work.job, gang.start) || !work.size.overlaps(gang.total)) return false;
  if (work.job.request.tags().contains("troupe/topology")) return true;
  const Resources both = work.size + gang.total;
  const auto takes_both = [&](const NodeViewPtr& node) {
    return !node->room.drained && node->room.reservations.empty() && both.fits_in(node->room.free);
  };
  const auto lacks_quota = [&](const NodeViewPtr& node) {
    return !bounds_allow(moment, work.job, moment.ledger.charge_on(node->node->name, both));
  };
  return std::ranges::none_of(moment.view.nodes, takes_both) || std::ranges::any_of(moment.view.nodes, lacks_quota);
}

void require_held_back(const Moment& moment, const WaitingGangs& gangs, const Runnable& work, const std::string& name) {
  const auto holds = [&](const auto& each) { return may_hold_back(moment, each.second, work); };
  if (bounds_allow(moment, work.job, work.size) && std::none_of(gangs.begin(), gangs.end(), holds))
    throw Violation(name + " could run, and waits");
}

void check_waiting_ask(const Moment& moment, const WaitingGangs& gangs, const Job& job, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  const auto takes_it = [&](const NodeViewPtr& node) {
    return has_room(*node, ask) && bounds_allow(moment, job, moment.ledger.charge_on(node->node->name, ask.size())) &&
           (ask.task_group.empty() || is_in_the_domain(moment, ask.application, *node));
  };
  if (std::ranges::none_of(moment.view.nodes, takes_it)) return;
  const WaitingGangs none;
  const bool goes_ahead = !ask.required_node.empty() || waiting.reservation.node != nullptr;
  require_held_back(moment, goes_ahead ? none : gangs, {job, ask.size(), ask.priority}, ask.key);
}

}  // namespace

void check_progress(const Moment& moment, const WaitingGangs& gangs) {
  std::set<std::pair<std::string, std::string>> holding_groups;
  for (const auto& [name, pod] : moment.ledger.pods) {
    if (pod.is_placeholder()) holding_groups.emplace(name.first, pod.sent.taskgroupname());
  }
  for (const ApplicationViewPtr& application : moment.view.applications) {
    const std::string& name = application->spec->name;
    const Job& job = moment.ledger.jobs.at(name);
    const bool backs_off =
        application->backoff_until > moment.now || at_or_empty(moment.ledger.queues, job.queue).backs_off;
    if (application->asks.empty() || backs_off || is_cut_off(job, moment.ledger)) continue;
    const WaitingGang& gang = at_or_empty(gangs, name);
    if (gang.asked_in_full && gang.is_uniform && has_room_for_all(moment, gang))
      require_held_back(moment, gangs, {job, gang.total, gang.least_priority}, name);
    for (const WaitingAsk& waiting : application->asks) {
      const Ask& ask = *waiting.ask;
      if (ask.placeholder ? gangs.contains(name) : holding_groups.contains({name, ask.task_group})) continue;
      check_waiting_ask(moment, gangs, job, waiting);
    }
  }
}

}  // namespace troupe::simulation
