#include "tests/simulation/totals.hpp"

#include <algorithm>
#include <set>

#include "tests/simulation/held_quota.hpp"

namespace troupe::simulation {
namespace {

const Limit* limit_naming(const QueueRules& rules, std::vector<std::string> Limit::* names, const std::string& name) {
  for (const Limit& limit : rules.limits) {
    if (std::count((limit.*names).begin(), (limit.*names).end(), name) > 0) return &limit;
  }
  return nullptr;
}

}  // namespace

// The generated configurations name each group at one level only, so a job is always charged to its own.
std::vector<Bound> bounds_on(const Job& job, const Ledger& ledger) {
  const std::string& user = job.request.ugi().user();
  const std::string& group = job.request.ugi().groups(0);
  std::vector<Bound> bounds;
  for (std::string path = job.queue;; path.resize(path.rfind('.'))) {
    const QueueRules& rules = at_or_empty(ledger.queues, path);
    bounds.push_back({{path, ""}, &rules.quota.max, rules.quota.max_applications});
    const Limit* own = limit_naming(rules, &Limit::users, user);
    if (const Limit* limit = own != nullptr ? own : limit_naming(rules, &Limit::users, "*")) {
      bounds.push_back({{path, "user " + user}, &limit->max_resources, limit->max_applications});
    }
    if (const Limit* limit = limit_naming(rules, &Limit::groups, group)) {
      bounds.push_back({{path, "group " + group}, &limit->max_resources, limit->max_applications});
    }
    if (path == "root") return bounds;
  }
}

Totals::Totals(const Ledger& ledger, const PartitionView& view) {
  std::map<std::string, Resources> by_job;
  std::set<std::string> awaiting_victims;  // their places under `maxapplications` are held
  for (const ApplicationViewPtr& each : view.applications) {
    by_job[each->spec->name] = each->in_flight_charge;
    if (!awaiting_in(*each).empty()) awaiting_victims.insert(each->spec->name);
  }
  for (const auto& [name, pod] : ledger.pods) {
    if (!pod.allocated()) continue;
    nodes[pod.node] += pod.size;
    by_job[name.first] += ledger.charge_on(pod.node, pod.size);
  }
  for (const auto& [name, machine] : ledger.nodes) {
    for (const auto& [key, size] : machine.foreign) nodes[name] += size;
  }
  for (const auto& [name, job] : ledger.jobs) {
    if (!job.live) continue;
    const Resources& held = by_job[name];
    const bool counts = job.state == "Running" || awaiting_victims.contains(name) ||
                        (!held.empty() && (job.state == "Accepted" || job.state == "Resuming"));
    for (const Bound& bound : bounds_on(job, ledger)) {
      accounts[bound.account] += held;
      if (counts && bound.account.second.empty()) ++running[bound.account.first];
    }
  }
}

}  // namespace troupe::simulation
