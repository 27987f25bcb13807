#include "tests/simulation/ledger.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::simulation {
namespace {

// Written apart from the scheduler's table, so that a wrong row there shows.
bool is_legal(const std::string& from, const si::v1::UpdatedApplication& update) {
  static const std::map<std::string, std::set<std::string>> next{
      {"New", {"Accepted"}},       {"Accepted", {"Running", "Completing", "Failing", "Resuming"}},
      {"Running", {"Completing"}}, {"Completing", {"Running", "Accepted", "Completed"}},
      {"Resuming", {"Accepted"}},  {"Failing", {"Failed"}}};
  const auto legal = next.find(from);
  if (legal == next.end()) return false;
  return legal->second.contains(update.state()) ||
         (update.state() == "Failing" && update.message() == "PartitionRemoved");
}

}  // namespace

Resources resources_of(const si::v1::Resource& resource) {
  Resources resources;
  for (const auto& [name, quantity] : resource.resources())
    resources.set(intern_resource_type(name).value(), quantity.value());
  return resources;
}

std::string Pod::required_node() const {
  const auto tag = sent.allocationtags().find("yunikorn.apache.org/requiredNode");
  return tag == sent.allocationtags().end() ? "" : tag->second;
}

Duration Job::limit() const {
  const auto tag = request.tags().find("troupe/maxRuntime");
  absl::Duration limit;
  if (tag != request.tags().end() && !absl::ParseDuration(tag->second, &limit))
    absl::ParseDuration(tag->second + 's', &limit);
  return absl::ToChronoNanoseconds(limit);
}

void Ledger::configure(const Configuration& configuration) {
  disturbed = true;
  has_partition = configuration.partitions.front().name == default_partition;
  for (auto& [path, rules] : queues) {
    rules.configured = false;
    rules.limits.clear();
  }
  flavors = configuration.partitions.front().flavors;
  if (has_partition) {
    configure(configuration.partitions.front().root, "root");
    return;
  }
  nodes.clear();
  for (auto& [name, pod] : pods) pod.going = true;
}

void Ledger::configure(const QueueConfig& queue, const std::string& path) {
  queues[path] = {.leaf = queue.leaf,
                  .backs_off = queue.properties.contains("application.unschedasks.backoff"),
                  .quota = queue.quota,
                  .limits = queue.limits,
                  .whole_gangs = queue.properties.contains("gang.placement"),
                  .fair = queue.properties.contains("application.sort.policy"),
                  .has_offset = queue.properties.contains("priority.offset")};
  if (queue.child_template) {
    for (const char* name : {".red", ".blue"})
      queues[path + name] = {.configured = false, .quota = queue.child_template->quota};
  }
  for (const QueueConfig& child : queue.children) configure(child, path + '.' + child.name);
}

bool Ledger::is_placed_whole(const Job& job) const {
  const auto queue = queues.find(job.queue);
  return !job.request.placeholderask().resources().empty() &&
         (job.request.tags().contains("troupe/topology") || (queue != queues.end() && queue->second.whole_gangs));
}

Resources Ledger::charge_on(const std::string& node, const Resources& size) const {
  Resources charge = size;
  for (const Flavor& flavor : flavors) {
    if (!flavor.node_selector.empty() && flavor.node_selector != Tags{{"rack", nodes.at(node).rack}}) continue;
    for (const FlavoredType& type : flavor.types) charge += {{type.flavored, size[type.plain]}};
  }
  return charge;
}

void Ledger::note_request(const WireRequest& request) {
  if (const auto* machines = std::get_if<si::v1::NodeRequest>(&request)) {
    for (const auto& node : machines->nodes()) note(node);
  } else if (const auto* applications = std::get_if<si::v1::ApplicationRequest>(&request)) {
    for (const auto& added : applications->new_()) note(added);
    for (const auto& removed : applications->remove()) {
      Job& job = jobs[removed.applicationid()];
      job.live = false;
      if (job.submission) job.submission->removed = true;
      end_pods_of(removed.applicationid());
    }
  } else {
    const auto& allocations = std::get<si::v1::AllocationRequest>(request);
    for (const auto& allocation : allocations.allocations()) note(allocation);
    for (const auto& release : allocations.releases().allocationstorelease()) note(release);
  }
}

void Ledger::note(const si::v1::NodeInfo& node) {
  using Action = si::v1::NodeInfo;
  const Resources capacity = resources_of(node.schedulableresource());
  if (has_partition && (node.action() == Action::CREATE || node.action() == Action::CREATE_DRAIN)) {
    const auto rack = node.attributes().find("rack");
    nodes.try_emplace(node.nodeid(), Machine{capacity, node.action() == Action::CREATE_DRAIN,
                                             rack == node.attributes().end() ? "" : rack->second});
  }
  const auto known = nodes.find(node.nodeid());
  if (known == nodes.end()) return;
  Machine& machine = known->second;
  machine.disturbed = true;
  if (node.action() == Action::UPDATE) machine.capacity = capacity;
  if (node.action() == Action::DRAIN_NODE) machine.drained = true;
  if (node.action() == Action::DRAIN_TO_SCHEDULABLE) machine.drained = false;
  if (node.action() == Action::DECOMISSION) removed_nodes.insert(nodes.extract(known).key());
}

void Ledger::note(const si::v1::AddApplicationRequest& application) {
  Job& job = jobs[application.applicationid()];
  job.unknown |= job.submission.has_value();  // two verdicts do not say which is whose
  std::string queue = application.queuename();
  if (const auto tag = application.tags().find("namespace"); tag != application.tags().end()) {
    queue = "root.dyn." + tag->second;
  } else if (const auto rules = queues.find(queue);
             rules == queues.end() || !rules->second.leaf || !rules->second.configured) {
    queue = recovery_queue;
  }
  job.submission = {application, std::move(queue)};
}

void Ledger::note(const si::v1::Allocation& allocation) {
  if (allocation.allocationtags().contains("foreign")) {
    note_foreign(allocation);
    return;
  }
  const auto [known, added] = pods.try_emplace({allocation.applicationid(), allocation.allocationkey()});
  Pod& pod = known->second;
  if (added) pod = {.sent = allocation, .sent_at = now};
  *pod.sent.mutable_resourceperalloc() = allocation.resourceperalloc();
  pod.size = resources_of(allocation.resourceperalloc());
  pod.sent_again |= !added;
  pod.unknown |= pod.going;
  if (added && allocation.nodeid().empty()) return;
  disturbed = true;
  for (auto& [name, machine] : nodes) machine.disturbed |= !added || name == allocation.nodeid();
}

void Ledger::note_foreign(const si::v1::Allocation& allocation) {
  const auto named = nodes.find(allocation.nodeid());
  if (named == nodes.end()) return;
  Machine* home = &named->second;
  for (auto& [name, machine] : nodes) {
    if (machine.foreign.contains(allocation.allocationkey())) home = &machine;
  }
  home->foreign[allocation.allocationkey()] = resources_of(allocation.resourceperalloc());
  home->disturbed = true;
}

void Ledger::note(const si::v1::AllocationRelease& release) {
  if (release.applicationid().empty()) {
    for (auto& [name, machine] : nodes) machine.foreign.erase(release.allocationkey());
  } else if (release.allocationkey().empty()) {
    end_pods_of(release.applicationid());
  } else if (const auto known = pods.find({release.applicationid(), release.allocationkey()}); known != pods.end()) {
    Pod& pod = known->second;
    if (!TerminationType_IsValid(release.terminationtype())) {
      pod.unknown = true;  // it failed to start: it waits again, unless a release by the scheduler has crossed this
      return;
    }
    const bool ends = pod.allocated() || release.terminationtype() == si::v1::STOPPED_BY_RM;
    (ends ? pod.going : pod.confirmed_early) = true;
  }
}

void Ledger::end_pods_of(const std::string& application) {
  for (auto pod = pods.lower_bound({application, ""}); pod != pods.end() && pod->first.first == application; ++pod) {
    pod->second.going = true;
  }
}

void Ledger::note_response(const WireResponse& response) {
  if (const auto* applications = std::get_if<si::v1::ApplicationResponse>(&response)) {
    note_responses(*applications);
  } else if (const auto* allocations = std::get_if<si::v1::AllocationResponse>(&response)) {
    for (const auto& placed : allocations->new_()) note_placed(placed);
    for (const auto& rejected : allocations->rejectedallocations()) {
      if (!rejected.applicationid().empty()) forget(pod_named(rejected.applicationid(), rejected.allocationkey()));
    }
    for (const auto& released : allocations->released()) note_released(released);
  }
}

void Ledger::note_responses(const si::v1::ApplicationResponse& response) {
  const auto verdict_on = [&](const std::string& name) -> Job& {
    Job& job = jobs[name];
    if (!job.submission && !job.unknown) throw Violation(name + " got a verdict that nobody asked for");
    return job;
  };
  for (const auto& rejected : response.rejected()) verdict_on(rejected.applicationid()).submission.reset();
  for (const auto& accepted : response.accepted()) {
    Job& job = verdict_on(accepted.applicationid());
    if (job.live && !job.unknown) throw Violation(accepted.applicationid() + " was accepted while it is live");
    job.state = "New";
    job.may_idle = job.ever_allocated = job.may_start_anew = false;
    job.window = window_;
    job.earliest_end = job.latest_end = never;
    muddled |= std::exchange(job.was_live, true);
    if (!job.submission) continue;
    job.live = !job.submission->removed;
    job.request = std::move(job.submission->request);
    job.queue = std::move(job.submission->queue);
    job.submission.reset();
  }
  for (const auto& update : response.updated()) note_state(update);
}

void Ledger::note_state(const si::v1::UpdatedApplication& update) {
  Job& job = jobs[update.applicationid()];
  if (!is_legal(job.state, update)) {
    throw Violation(fmt::format("{} went from {} to {}", update.applicationid(), job.state, update.state()));
  }
  job.may_idle = job.state == "Resuming";
  job.began_running |= update.state() == "Running";
  job.began_completing |= update.state() == "Completing";
  disturbed |= job.state == "Completing" && update.state() == "Running";  // it may come back past an application count
  job.state = update.state();
  job.may_start_anew |= job.state == "Completing";
  if (job.state == "Completed" || job.state == "Failed") job.live = false;
}

void Ledger::note_placed(const si::v1::Allocation& allocation) {
  Pod& pod = pod_named(allocation.applicationid(), allocation.allocationkey());
  Job& job = jobs[allocation.applicationid()];
  job.held_allocation = true;
  if (!std::exchange(job.ever_allocated, true) && job.limit() > Duration()) {
    job.first_allocated = true;
    job.earliest_end = std::max(window_start, pod.sent_at) + job.limit();
    job.latest_end = now + job.limit();
  }
  if (std::exchange(job.may_start_anew, false) && job.limit() > Duration()) job.latest_end = now + job.limit();
  if (pod.allocated() && !pod.unknown) throw Violation(allocation.allocationkey() + " was placed twice");
  pod.unknown |= pod.confirmed_early;
  pod.node = allocation.nodeid();
  pod.placed = pod.sent.nodeid().empty() && !pod.sent_again;
  if (pod.placed && !pod.required_node().empty() && pod.node != pod.required_node()) {
    throw Violation(allocation.allocationkey() + " was placed on a node that it may not use");
  }
}

void Ledger::note_released(const si::v1::AllocationRelease& release) {
  Pod& pod = pod_named(release.applicationid(), release.allocationkey());
  const si::v1::TerminationType type = release.terminationtype();
  const auto check = [&](bool fine, const char* complaint) {
    if (!fine && !pod.unknown) throw Violation(release.allocationkey() + complaint);
  };
  if (release.message() == "the placeholder timeout ran out") jobs[release.applicationid()].timed_out = true;
  if (type == si::v1::STOPPED_BY_RM) {
    check(pod.allocated(), " was reported as stopped without being allocated");
    check(pod.going || removed_nodes.contains(pod.node), " was stopped for no reason");
    forget(pod);
  } else if (pod.allocated()) {
    check(!pod.release, " was released twice");
    check(type != si::v1::PLACEHOLDER_REPLACED || pod.is_placeholder(), " is no placeholder, yet was replaced");
    pod.release = type;
  } else {
    check(type == si::v1::TIMEOUT, " was released as an allocation while it is an ask");
    forget(pod);
  }
}

Pod& Ledger::pod_named(const std::string& application, const std::string& key) {
  const auto known = pods.find({application, key});
  if (known == pods.end())
    throw Violation(fmt::format("a response names {} of {}, which does not exist", key, application));
  return known->second;
}

// A request that was sent again may have come before the end, or after it and made a new pod.
void Ledger::forget(Pod& pod) {
  pod.unknown |= pod.sent_again;
  if (pod.unknown) return;
  ended_pods.push_back(pod);
  pods.erase({pod.sent.applicationid(), pod.sent.allocationkey()});
}

void Ledger::note_quiet() {
  for (const auto& [name, pod] : pods) {
    muddled |= pod.unknown;
    if (pod.going) ended_pods.push_back(pod);
  }
  std::erase_if(pods, [](const auto& entry) { return entry.second.going; });
  for (auto& [name, job] : jobs) {
    if (job.submission) throw Violation(name + " never got its verdict");
    muddled |= std::exchange(job.unknown, false);
  }
}

void Ledger::start_window() {
  for (auto& [name, job] : jobs) {
    job.held_allocation = job.began_running = job.began_completing = job.timed_out = job.first_allocated = false;
    job.was_live = job.live;
  }
  for (auto& [name, pod] : pods) {
    pod.fresh = pod.sent_again = pod.confirmed_early = pod.placed = false;
    jobs[name.first].held_allocation |= pod.allocated();
  }
  for (auto& [name, machine] : nodes) machine.disturbed = false;
  removed_nodes.clear();
  ended_pods.clear();
  disturbed = muddled = false;
  window_start = now;
  ++window_;
}

}  // namespace troupe::simulation
