#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_replace.h>
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/support/case_player.hpp"

namespace troupe {
namespace {

// Every name of a tenant begins with its namespace, `alpha` or `omega`.
struct TwoTenants {
  TwoTenants() {
    play(R"(register
  partitions:
  - queues:
    - name: root
      submitacl: "*"
      properties: {fairshare.halfLife: 1h, preemption.delay: 1s, gang.placement: whole}
      limits: [{users: [alpha-user, omega-user], maxapplications: 9}, {groups: [alpha-group, omega-group], maxapplications: 9}]
      queues:
      - {name: owed, resources: {guaranteed: {memory: 4}}}
      - {name: shared, properties: {preemption.minRuntime: 4s, preemption.notice: 2s}}
node n1 memory:8
node n2 memory:1)");
  }

  void play(const std::string& steps) { REQUIRE(player.play(steps) == ""); }
  void submit(const std::string& tenant, const std::string& name, const std::string& rest) {
    applications.push_back(tenant + '-' + name);
    play(fmt::format("app {0}-{1} user={0}-user groups={0}-group tag.namespace={0} {2}", tenant, name, rest));
  }
  void ask(const std::string& tenant, const std::string& application, const std::string& name,
           const std::string& rest) {
    play(fmt::format(
        "ask {1} {0}-key-{2} {3} tag.kubernetes.io/meta/namespace={0} tag.kubernetes.io/meta/podName={0}-pod-{2}",
        tenant, application.empty() ? "-" : tenant + '-' + application, name, rest));
  }

  HttpResponse get(const std::string& target, const std::string& tenant) const {
    const auto member = tenant.empty() ? nullptr : std::make_shared<const TeamMember>(TeamMember{{tenant}});
    HttpResponse response = scheduler.api().handle({.method = "GET", .target = target, .member = member});
    if (response.stream) response.stream(response.body);
    response.stream = nullptr;
    return response;
  }

  // The route's path with each value that its parts can have, and each query that changes what is shown.
  std::vector<std::string> targets_of(const std::string& pattern) const {
    std::map<std::string, std::vector<std::string>> values{{"{partition}", {"default"}},
                                                           {"{queue}", {"root", "root.owed", "root.shared"}},
                                                           {"{state}", {"active", "completed", "rejected"}},
                                                           {"{node}", {"n1", "n2"}},
                                                           {"{application}", applications},
                                                           {"{user}", {"alpha-user", "omega-user"}},
                                                           {"{group}", {"alpha-group", "omega-group"}}};
    const auto runs = nlohmann::json::parse(get("/troupe/v1/partition/default/runs", "").body);
    for (const auto& run : runs.at("items")) values["{run}"].push_back(run.at("id").dump());
    std::vector<std::string> targets;
    for (const char* query : {"?count=5000&sizes=true", "?search=a&by=user", "?search=o&by=namespace"})
      targets.push_back(pattern + query);
    for (const auto& [name, choices] : values) {
      if (pattern.find(name) == std::string::npos) continue;
      for (const std::string& target : std::exchange(targets, {})) {
        for (const std::string& choice : choices) targets.push_back(absl::StrReplaceAll(target, {{name, choice}}));
      }
    }
    REQUIRE_MESSAGE(targets.front().find('{') == std::string::npos, "the test needs values for ", pattern);
    return targets;
  }

  void check_answer(const Route& route, const std::string& target, const std::string& tenant,
                    const std::string& other) {
    const HttpResponse answer = get(target, tenant);
    INFO(tenant, " gets ", target, ": ", answer.body);
    if (!route.is_open_to_teams) CHECK(answer.status == 403);
    if (route.is_open_to_teams && target.find(other) != std::string::npos) {
      CHECK(answer.status == 404);
    } else {
      CHECK(answer.body.find(other) == std::string::npos);
    }
    seen_by[tenant] += answer.body;
  }

  void walk() {
    for (const Route& route : scheduler.api().routes()) {
      if (route.method != "GET") continue;
      for (const std::string& target : targets_of(route.pattern)) {
        check_answer(route, target, "alpha", "omega");
        check_answer(route, target, "omega", "alpha");
        if (route.is_open_to_teams) seen_by[""] += get(target, "").body;
      }
    }
  }

  bool has_seen(const std::string& tenant, const std::string& text) {
    return seen_by[tenant].find(text) != std::string::npos;
  }

  VirtualScheduler scheduler;
  CasePlayer player{scheduler};
  std::vector<std::string> applications;
  std::map<std::string, std::string> seen_by;  // the empty name is the operator's
};

}  // namespace

TEST_CASE_FIXTURE(TwoTenants, "no route names another tenant during a preemption") {
  ask("omega", "", "foreign", "memory:1 on=n2 tag.foreign=default");
  submit("omega", "batch", "queue=root.shared");
  for (const char* name : {"1", "2"}) ask("omega", "batch", name, "memory:4");
  submit("omega", "typo", "queue=root.nothing rejected");
  submit("alpha", "urgent", "queue=root.owed");
  ask("alpha", "urgent", "1", "memory:4");
  for (const char* steps : {"sleep 2", "sleep 3", "sleep 3", "confirm\nsleep 70", "remove-app omega-batch\nsleep 5"}) {
    play(steps);
    walk();
  }
  for (const char* text : {"of omega-batch) by a minimum running time", "of omega-batch to leave",
                           "the room is for the application alpha-urgent", "preempted for alpha/alpha-pod-1 of",
                           "omega/omega-pod-foreign", "A limit is set for user omega-user"}) {
    CHECK_MESSAGE(has_seen("", text), "the operator never sees: ", std::string(text));
  }
  for (const char* text : {"alpha/alpha-pod-1", "alpha-group", "It waits for (hidden) to leave", "root.shared"})
    CHECK_MESSAGE(has_seen("alpha", text), std::string(text));
  for (const char* text : {"omega-typo", "omega-pod-foreign", "preempted for a pod of another namespace"})
    CHECK_MESSAGE(has_seen("omega", text), std::string(text));
}

TEST_CASE_FIXTURE(TwoTenants, "no route names another tenant while room is held for its gang") {
  submit("omega", "old", "queue=root.shared");
  ask("omega", "old", "1", "memory:5");
  play("sleep 60");
  submit("omega", "gang", "queue=root.shared gang=memory:8 style=Hard");
  for (const char* name : {"2", "3"}) ask("omega", "gang", name, "memory:4 placeholder group=workers");
  play("sleep 60");
  submit("alpha", "small", "queue=root.shared");
  ask("alpha", "small", "1", "memory:2");
  for (const char* steps : {"sleep 10", "remove-app alpha-small\nsleep 5"}) {
    play(steps);
    walk();
  }
  CHECK(has_seen("", "held for the gang omega-gang"));
  CHECK(has_seen("alpha", "held for the gang (hidden)"));
}

TEST_CASE_FIXTURE(TwoTenants, "a team member sees the true counts of a queue, and only its own applications") {
  submit("omega", "job", "queue=root.shared");
  submit("alpha", "job", "queue=root.shared");
  const auto json = [&](const char* path, const char* tenant) {
    return nlohmann::json::parse(get(std::string("/troupe/v1/partition/default") + path, tenant).body);
  };
  CHECK(json("/queues", "alpha").at(0).at("applications") == 2);
  CHECK(json("/applications", "alpha").at("total") == 1);
  CHECK(json("/applications?namespace=omega", "alpha").at("total") == 0);
  CHECK(json("/applications?namespace=omega", "").at("total") == 1);
}

}  // namespace troupe
