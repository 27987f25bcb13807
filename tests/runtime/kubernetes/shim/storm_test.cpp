// Seeded runs in which everything between the shim, the core and the API server is late, reordered or lost.
#include <cstdlib>
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

class Storm : public Rig {
 public:
  explicit Storm(std::uint64_t seed) : Rig(seed), random_(seed), has_devices_(seed % 3 == 0) {
    if (seed % 2 == 0) {
      reload(R"([{name: a, submitacl: '*', properties: {preemption.notice: 8s}},
                 {name: owner, submitacl: '*', resources: {guaranteed: {vcore: 4}}, properties: {preemption.delay: 1s}}])");
    }
    api.put(Kind::Namespace, "other");
    for (const char* node : {"n0", "n1", "n2"}) api.put_node(node, node_cpu);
    if (!has_devices_) return;
    api.put(Kind::DeviceClass, "gpu");
    for (const char* node : {"n0", "n1"}) api.put_devices(node, 2);
    api.put_devices("all", 1, R"({"nodeName": null, "allNodes": true})");
    api.put_resource_claim("shared");
    settle();
  }

  void deliver_some_changes() {
    if (one_in(2)) api.deliver(Kind::Pod, *store);
    if (one_in(10)) api.deliver(Kind::Node, *store);
    if (has_devices_ && one_in(2)) api.deliver(Kind::ResourceClaim, *store);
  }

  void rage(int turns) {
    for (; turns > 0; --turns) {
      if (one_in(12)) act_as_user();
      if (one_in(400)) crash();
      if (one_in(25)) advance_clock(std::chrono::milliseconds(roll(3000)));
      deliver_some_changes();
      if (has_devices_ && one_in(20)) api.unreserve_ended_pods();
      if (one_in(2)) core.run_some(roll(40));
      if (one_in(2)) deliver_notices();
      if (!calls.empty()) serve(take_any(calls));
      if (!answers_.empty() && !one_in(4)) answer(take_any(answers_));
      if (one_in(2)) step();
    }
  }

  void calm() {
    while (!answers_.empty()) answer(take_any(answers_));
    for (const char* node : {"n0", "n1", "n2"}) api.put_node(node, node_cpu);
    pass(has_devices_ ? 100s : 40s);  // a claim rests for a minute if a refusal follows a write without an answer
  }

  // Ends each pod that gets a node, and returns how many are left waiting.
  int drain() {
    for (int rounds = 0;; ++rounds) {
      int waiting = 0;
      for (const auto& [name, pod] : std::map(api.pods)) {
        if (pod.placeholder() || pod.finished()) continue;
        ++waiting;
        if (!pod.node.empty()) finish(name);
      }
      if (waiting == 0 || rounds == 40) return waiting;
      api.unreserve_ended_pods();
      pass(10s);
    }
  }

 private:
  static constexpr int node_cpu = 3;

  std::size_t roll(std::size_t sides) { return random_() % sides; }
  bool one_in(std::size_t sides) { return roll(sides) == 0; }

  template <class Item>
  Item take_any(std::deque<Item>& items) {
    std::swap(items.front(), items[roll(items.size())]);
    Item item = std::move(items.front());
    items.pop_front();
    return item;
  }

  void serve(const NumberedCall& sent) {
    constexpr std::array refusals{0, 403, 400, 429, 500};
    Answer result = one_in(8) ? Answer{refusals.at(roll(refusals.size()))} : api.handle(sent.call);
    if (one_in(12)) result = {};
    answers_.emplace_back(sent.id, std::move(result));
  }

  void answer(std::pair<CallId, Answer> given) { shim->take(given.first, std::move(given.second)); }

  void crash() {
    for (const NumberedCall& sent : calls) {
      if (one_in(2)) api.handle(sent.call);
    }
    answers_.clear();
    restart();
  }

  void submit() {
    // Few IDs, so that pods arrive in every state of their application.
    const std::size_t id = roll(6);
    const int gang = id < 3 ? static_cast<int>(id) + 1 : 0;
    const char* ns = one_in(4) ? "other" : "ns";
    const char* user = one_in(4) ? "bo" : "ann";
    for (std::size_t pods = 1 + roll(3); pods > 0; --pods) {
      const std::string name = fmt::format("p{}", ++pods_made_);
      api.create({.name = name,
                  .cpu = one_in(5) ? 2 : 1,
                  .application = id == 2 || id == 4 ? "yunikorn-ns-autogen" : fmt::format("app{}", id),
                  .queue = id == 5 ? "root.owner" : "root.a",
                  .gang = gang,
                  .policy = "placeholderTimeoutInSeconds=20",
                  .ns = has_devices_ ? "ns" : ns,
                  .user = user,
                  .claims = some_claims_for(name)});
    }
  }

  std::vector<std::string> some_claims_for(const std::string& pod) {
    std::vector<std::string> claims;
    if (!has_devices_) return claims;
    if (one_in(2)) api.put_resource_claim(claims.emplace_back(pod));
    if (one_in(3)) claims.emplace_back("shared");
    return claims;
  }

  void disturb(const std::string& name) {
    FakePod& pod = api.pods.at(name);
    if (one_in(4) || pod.finished()) {
      api.delete_pod(name);
    } else if (!pod.node.empty()) {
      finish(name);
    } else {
      if (one_in(4)) pod.node = "elsewhere";
      pod.extra = fmt::format(R"({{"metadata": {{"labels": {{"edit": "{}"}}}}}})", roll(100));
      api.changed(name);
    }
  }

  void act_as_user() {
    const std::string node = fmt::format("n{}", roll(3));
    if (api.pods.empty() || one_in(6)) {
      submit();
    } else if (one_in(20)) {
      api.remove(Kind::Node, node);
    } else if (one_in(8)) {
      api.put_node(node, node_cpu, one_in(4) ? R"({"spec": {"unschedulable": true}})" : "{}");
    } else {
      disturb(std::string(std::next(api.pods.begin(), static_cast<std::ptrdiff_t>(roll(api.pods.size())))->first));
    }
  }

  std::mt19937_64 random_;
  bool has_devices_;
  std::deque<std::pair<CallId, Answer>> answers_;
  int pods_made_ = 0;
};

TEST_CASE("shim: after any storm nothing is bound twice, overfilled, declined, forgotten or left behind") {
  const char* wanted = std::getenv("TROUPE_STORMS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t storms = wanted == nullptr ? 12 : std::stoull(wanted);
  for (std::uint64_t seed = 1; seed <= storms; ++seed) {
    CAPTURE(seed);
    Storm storm(seed);
    storm.rage(1000);
    storm.calm();
    CHECK(storm.faults() == "");
    for (const auto& [name, pod] : storm.api.pods) {
      const bool waits = pod.node.empty() && !pod.finished() && !pod.terminating;
      if (waits) CHECK_MESSAGE(storm.condition_of(name) != "", name);
      if (!pod.finished() && !pod.terminating) CHECK_MESSAGE(pod.evict_at == "", name);
    }
    CHECK(storm.drain() == 0);
    storm.pass(3 * Rig::completing_timeout);
    CHECK(storm.faults() == "");
    CHECK(storm.placeholders().empty());
    CHECK(storm.core.query({.partition = "default", .applications = {true}}).applications.empty());
    for (const auto& [name, pod] : storm.api.pods) CHECK(pod.reason == "");
    CHECK(storm.count("bind p") > 0);
  }
}

}  // namespace
}  // namespace troupe::kube
