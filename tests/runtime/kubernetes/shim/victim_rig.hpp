#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {

// Work in root.a borrows what root.owner is guaranteed. Each pod is an application of its own, unless it is in the
// gang.
struct VictimRig : Rig {
  VictimRig() { set_queues("0s"); }

  void set_queues(const std::string& notice, int max = 99) {
    configure(fmt::format(R"(partitions: [{{name: default, preemption: {{quotapreemptionenabled: true}}, queues: [
        {{name: a, submitacl: '*', resources: {{max: {{vcore: {}}}}},
          properties: {{preemption.notice: {}, quota.preemption.delay: 20s}}}},
        {{name: owner, submitacl: '*', resources: {{guaranteed: {{vcore: 8}}}}, properties: {{preemption.delay: 1s}}}}]}}])",
                          max, notice));
  }
  // The last is the newest, and so the first victim.
  void run(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      api.create({.name = name, .application = name});
      pass(std::chrono::seconds(1));
    }
  }
  void run_gang(std::initializer_list<const char*> names, int minimum) {
    for (const char* name : names) {
      api.create({.name = name,
                  .application = "gang",
                  .extra = fmt::format(R"({{"metadata": {{"annotations": {{"troupe/minMembers": "{}"}},
                      "ownerReferences": [{{"kind": "Job", "uid": "job", "controller": true}}]}}}})",
                                       minimum)});
    }
    pass(std::chrono::seconds(2));
  }
  void submit_owner(int cpu = 1, const std::string& name = "owner", const std::string& extra = "") {
    api.create({.name = name, .cpu = cpu, .application = name, .queue = "root.owner", .extra = extra});
  }
  void add_owner(int cpu = 1, const std::string& name = "owner", const std::string& extra = "") {
    submit_owner(cpu, name, extra);
    pass(std::chrono::seconds(2));
  }
  // Goes on until the moment at which the server has had this many more writes with that text in them.
  void advance_until(const std::string& text, int times) {
    api.writes.clear();
    const auto seen = [&] {
      return std::ranges::count_if(api.writes, [&](const std::string& each) { return absl::StrContains(each, text); });
    };
    for (int second = 0; second < 99 && seen() < times; ++second) {
      advance_clock(std::chrono::seconds(1));
      settle([&] { return seen() >= times; });
    }
    REQUIRE(seen() == times);
  }
  void refuse_to_delete(const std::string& name, int status) {
    intercept = [=](const Call& call) {
      return call.method == Method::Delete && call.path.ends_with(name) ? std::optional(Answer{status}) : std::nullopt;
    };
  }
  void finish_deleted() {
    for (const std::string& name : names_of(&FakePod::terminating)) finish(name);
    pass(std::chrono::seconds(1));
  }

  std::vector<std::string> names_of(const std::function<bool(const FakePod&)>& accepts) const {
    std::vector<std::string> names;
    for (const auto& [name, pod] : api.pods) {
      if (accepts(pod)) names.push_back(name);
    }
    return names;
  }
  std::string deleted() const { return fmt::to_string(fmt::join(names_of(&FakePod::terminating), " ")); }
  std::string noticed() const {
    return fmt::to_string(fmt::join(names_of([](const FakePod& pod) { return !pod.evict_at.empty(); }), " "));
  }
};

}  // namespace troupe::kube
