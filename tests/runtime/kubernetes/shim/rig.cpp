#include "tests/runtime/kubernetes/shim/rig.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/format.h>

#include "runtime/health/audit.hpp"

namespace troupe::kube {
namespace {

constexpr const char* rig_queues = R"(
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - {name: a}
          - {name: small, resources: {max: {vcore: 1}}}
          - {name: owner, resources: {guaranteed: {vcore: 2}}, properties: {preemption.delay: 1s}}
)";

}  // namespace

Rig::Rig(std::uint64_t seed, GroupSources group_sources)
    : core({.completing_timeout = completing_timeout}, *this, seed),
      gateway_(core, nullptr, Platform::Grpc, std::move(group_sources)),
      configuration_(rig_queues),
      seed_(seed << 20U) {
  api.now = core.now();
  api.put(Kind::Namespace, "ns");
  restart();
}

void Rig::restart() {
  calls.clear();
  shim.reset();
  store.emplace(pod_options);
  if (const auto refusal = gateway_.register_shim("rig", configuration_, {{"log.level", "ERROR"}}, {}))
    fail(refusal->reason);
  api.list(++seed_);
  deliver_watches();
  shim.emplace(*store, ShimOptions{.registration = [this] { return gateway_.registration(); },
                                   .completing_timeout = completing_timeout,
                                   .qps = 1000,
                                   .burst = 1000,
                                   .configured = configured,
                                   .seed = seed_,
                                   .space = space});
  step();
}

void Rig::reload(const std::string& queues, const std::string& rules) {
  configure(fmt::format("partitions: [{{name: default, placementrules: {}, queues: {}}}]", rules, queues));
}

void Rig::configure(std::string configuration) {
  configuration_ = std::move(configuration);
  if (const auto refusal = gateway_.reconfigure("rig", configuration_, {{"log.level", "ERROR"}})) {
    throw std::invalid_argument(refusal->reason);
  }
}

void Rig::step() {
  Effects effects = shim->step(core.now());
  for (Request& request : effects.requests) core.submit(std::move(request));
  std::move(effects.calls.begin(), effects.calls.end(), std::back_inserter(calls));
  next_step_ = effects.next_step;
}

bool Rig::deliver_notices() {
  if (notices_.empty()) return false;
  shim->take(std::move(notices_.front()));
  notices_.pop_front();
  return true;
}

bool Rig::deliver_watches() {
  bool any = false;
  for (std::size_t kind = 0; kind < FakeApi::kinds; ++kind) {
    while (api.deliver(static_cast<Kind>(kind), *store)) any = true;
  }
  return any;
}

void Rig::settle(const std::function<bool()>& done) {
  for (bool moved = true; moved && !(done && done());) {
    deliver_watches();
    step();
    core.run();
    moved = deliver_notices() || !calls.empty() || next_step_ <= core.now();
    if (calls.empty()) continue;
    const auto [id, call] = std::move(calls.front());
    calls.pop_front();
    const std::optional<Answer> answer = intercept ? intercept(call) : std::nullopt;
    shim->take(id, answer ? *answer : api.handle(call));
  }
}

void Rig::pass(Duration duration) {
  const Time end = core.now() + duration;
  for (settle(); core.now() < end; settle()) {
    advance_clock(std::min({end, next_step_, core.now() + std::chrono::seconds(1)}) - core.now());
  }
}

void Rig::advance_clock(Duration duration) {
  core.jump(duration);
  api.now = core.now();
}

void Rig::finish(const std::string& pod) {
  api.pods.at(pod).phase = "Succeeded";
  api.pods.at(pod).ended = api.now;
  api.changed(pod);
}

std::string Rig::condition_of(const std::string& pod) const {
  const auto& conditions = api.pods.at(pod).conditions;
  return conditions.contains("PodScheduled") ? conditions.at("PodScheduled") : "";
}

std::string Rig::charged_to(const std::string& pod) {
  const std::string& uid = api.pods.at(pod).uid;
  for (const ApplicationViewPtr& each : core.query({.partition = "default", .applications = {true}}).applications) {
    const bool runs = std::ranges::any_of(each->allocations, [&](auto& one) { return one.allocation.ask->key == uid; });
    if (runs || std::ranges::any_of(each->asks, [&](auto& one) { return one.ask->key == uid; })) {
      return fmt::format("{} in {} as {}", each->spec->name, each->queue, each->spec->user.name);
    }
  }
  return "";
}

std::vector<std::string> Rig::placeholders() const {
  std::vector<std::string> names;
  for (const auto& [name, pod] : api.pods) {
    if (pod.placeholder()) names.push_back(name);
  }
  return names;
}

int Rig::count(const std::string& write) const {
  return static_cast<int>(std::count_if(api.writes.begin(), api.writes.end(),
                                        [&](const std::string& each) { return each.starts_with(write); }));
}

std::string Rig::state_of(const std::string& application) {
  const PartitionView view = core.query({.partition = "default", .applications = {true}, .history = true});
  for (const ApplicationViewPtr& each : view.applications) {
    if (each->spec->name == application) return fmt::format("{} in {}", name_of(each->state), each->queue);
  }
  std::string state;
  for (const ApplicationViewPtr& each : view.history) {
    if (each->spec->name == application) state = name_of(each->state);
  }
  return state;
}

std::string Rig::faults() {
  const PartitionView view = core.query(audit_query("default"));
  std::vector<std::string> found = api.faults;
  for (const Finding& finding : audit(view)) found.push_back(finding.text);
  for (const NodeViewPtr& node : view.nodes) {
    std::set<std::string> booked;
    for (const Allocation& allocation : node->allocations) {
      if (allocation.stage != Allocation::Stage::Incoming && !allocation.ask->nominated && !allocation.ask->vacancy)
        booked.insert(allocation.ask->key);
    }
    for (const auto& [name, pod] : api.pods) {
      if (pod.node == node->node->name && !pod.finished() && booked.erase(pod.uid) == 0) {
        found.push_back(name + " is not booked on its node");
      }
    }
    for (const std::string& uid : booked) found.push_back(uid + " is booked on a node where it does not run");
  }
  return fmt::to_string(fmt::join(found, "; "));
}

}  // namespace troupe::kube
