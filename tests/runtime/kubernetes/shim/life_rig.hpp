#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {

enum class Declared : std::uint8_t { ByMinMembers, InWholeQueue, InPartialQueue };

// A gang of three, whose members take a node of one CPU each.
struct LifeRig : Rig {
  LifeRig() {
    reload(R"([{name: a, submitacl: '*'}, {name: other, submitacl: '*'},
               {name: whole, submitacl: '*', properties: {gang.placement: whole}},
               {name: capped, submitacl: '*', resources: {max: {vcore: 3}}}])");
  }

  void each_way() {
    SUBCASE("troupe/minMembers") { declared = Declared::ByMinMembers; }
    SUBCASE("task groups in a whole queue") { declared = Declared::InWholeQueue; }
    SUBCASE("task groups in a partial queue") { declared = Declared::InPartialQueue; }
  }
  void add_nodes(std::initializer_list<const char*> names) {
    for (const char* name : names)
      api.put_node(name, 1, fmt::format(R"({{"metadata": {{"labels": {{"name": "{}"}}}}}})", name));
  }
  void add(const std::string& name, const std::string& patch = "{}") {
    nlohmann::json extra = nlohmann::json::parse(patch);
    if (!owner.empty())
      extra["metadata"]["ownerReferences"] = {{{"kind", "Job"}, {"uid", owner}, {"controller", true}}};
    if (declared == Declared::ByMinMembers) extra["metadata"]["annotations"]["troupe/minMembers"] = "3";
    api.create({.name = name,
                .queue = declared == Declared::InWholeQueue ? "root.whole" : queue,
                .gang = declared == Declared::ByMinMembers ? 0 : 3,
                .policy = "gangSchedulingStyle=" + style,
                .extra = extra.dump()});
  }
  void add_gang(const std::string& stem = "m") {
    for (const char* number : {"1", "2", "3"}) add(stem + number);
  }
  void run_gang() {
    add_nodes({"n1", "n2", "n3"});
    add_gang();
    pass(std::chrono::seconds(3));
    REQUIRE(running() == 3);
  }
  void add_rival(const std::string& in = "root.other") {
    api.create({.name = "rival", .application = "rival", .queue = in});
  }
  void lose(const std::string& name) {
    api.delete_pod(name);
    if (api.pods.contains(name)) finish(name);
  }
  void lose_with_node(const std::string& name) {
    api.remove(Kind::Node, node_of(name));
    pass(std::chrono::seconds(1));
    lose(name);
  }
  int running(const std::string& stem = "m") const {
    return static_cast<int>(std::ranges::count_if(api.pods, [&](const auto& each) {
      const FakePod& pod = each.second;
      return pod.name.starts_with(stem) && !pod.node.empty() && !pod.finished() && !pod.terminating;
    }));
  }
  std::optional<GangStrength> strength() {
    return core.query({.partition = "default", .applications = {true, {{"app"}}}}).applications.at(0)->gang;
  }
  void refuse(const std::string& path_end, int status) {
    intercept = [=](const Call& call) {
      return call.path.ends_with(path_end) ? std::optional(Answer{status, R"({"message": "exceeded quota"})"})
                                           : std::nullopt;
    };
  }

  Declared declared = Declared::ByMinMembers;
  std::string queue = "root.a";
  std::string style = "Hard";
  std::string owner = "job";
};

}  // namespace troupe::kube
