#include "tests/system/world/job.hpp"

#include <algorithm>
#include <initializer_list>
#include <stdexcept>

namespace troupe::system_simulation {
namespace {

// `names` are in the order of the enumerators, and the first is the default.
template <class Enum>
Enum enumerator_of(const CaseStep& step, const std::string& key, std::initializer_list<const char*> names) {
  const std::string name = step.option(key, *names.begin());
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw std::invalid_argument("there is no " + key + " called " + name);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Job::Job(const CaseStep& step, Time now)
    : name(step.words.at(0)),
      created(now),
      ns(step.option("ns", "ns")),
      id(step.has("no-id") ? "" : step.option("id", name)),
      queue("root." + step.option("queue", "a")),
      user(step.option("user", "ann")),
      owner(enumerator_of<Owner>(step, "owner",
                                 {"job", "statefulset", "spark", "daemonset", "nobody", "foreign", "static"})),
      pods(std::stoi(step.option("pods", "1"))),
      completions(pods + std::stoi(step.option("more", "0"))),
      size(Amount::of(step.option("size", "1"))),
      needs{.zone = step.option("zone"),
            .tolerates = step.has("tolerates"),
            .apart = step.has("apart"),
            .port = step.has("port"),
            .near = step.option("near"),
            .avoids = step.option("avoids")},
      node(step.option("on")),
      priority(std::stoi(step.option("priority", step.has("urgent") ? "100" : "0"))),
      never_preempts(step.has("never-preempts")),
      has_budget(step.has("budget")),
      gang(enumerator_of<GangKind>(step, "gang",
                                   {"none", "soft", "hard", "min", "jobset", "lws", "plugins", "volcano", "native"})),
      minimum(std::max(1, pods - std::stoi(step.option("spare", "0")))),
      plain_groups(step.has("plain-groups")),
      disruption(step.option("disruption")),
      one_zone(step.has("one-zone")),
      prefers_one_zone(step.has("prefers-one-zone")),
      max_runtime(step.option("max-runtime")),
      placeholder_timeout(seconds_of(step.option("timeout", "900"))),
      group_delay(seconds_of(step.option("group-delay", "0"))),
      run_time(seconds_of(step.option("run", "0"))),
      grace_period(seconds_of(step.option("grace", "0"))),
      stuck(seconds_of(step.option("stuck", "0"))),
      retries(std::stoi(step.option("retries", std::to_string(2 * pods + 1)))),
      delay(seconds_of(step.option("delay", "0"))),
      stagger(seconds_of(step.option("stagger", "0"))),
      gate(seconds_of(step.option("gate", "0"))) {
  if (step.options.contains("leader") || owner == Owner::Spark) leader = size + Amount::of(step.option("leader", "0"));
}

std::optional<kube::Kind> Job::pod_group_kind() const {
  if (gang == GangKind::Plugins) return kube::Kind::PluginsPodGroup;
  if (gang == GangKind::Volcano) return kube::Kind::VolcanoPodGroup;
  return gang == GangKind::Native ? std::optional(kube::Kind::PodGroup) : std::nullopt;
}

bool Job::indivisible() const {
  if (gang == GangKind::None) return false;
  if (!disruption.empty()) return disruption == "gang";
  return gang != GangKind::Soft && owner != Owner::Spark;
}

}  // namespace troupe::system_simulation
