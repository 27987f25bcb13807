// Pods whose groups come from a directory that answers late, or not at all.
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

struct FakeDirectory {
  GroupSources sources() {
    const auto lookup = [this](const std::string& user) {
      ++lookups;
      if (is_down) throw LookupFailure("it is down", true);
      return std::vector<std::string>{user, user == "bo" ? "ops" : "ml"};
    };
    return {.ldap = lookup, .run = [this](std::function<void()> task) { tasks.push_back(std::move(task)); }};
  }

  std::vector<std::function<void()>> tasks;  // the look-ups that have begun
  bool is_down = false;
  int lookups = 0;
};

// Those in the group `ml` go to root.ml, and all others to root.rest.
struct DirectoryRig : FakeDirectory, Rig {
  DirectoryRig() : Rig(1, sources()) {
    use("ldap");
    api.put_node("n1", 8);
    settle();
  }

  void use(const std::string& resolver) {
    configure(fmt::format(R"(partitions: [{{name: default, usergroupresolver: {{type: '{}'}},
        placementrules: [{{name: fixed, value: ml, filter: {{groups: [ml]}}}}, {{name: fixed, value: rest}}],
        queues: [{{name: ml, submitacl: '*', resources: {{max: {{vcore: 2}}}}}}, {{name: rest, submitacl: '*'}}]}}])",
                          resolver));
  }
  void answer() {
    settle();
    for (const auto& task : std::exchange(tasks, {})) task();
    pass(1s);
  }
  void keep_answering(int seconds) {
    for (int second = 0; second < seconds; ++second) answer();
  }
  void restart_without_cache() {
    tasks.clear();
    use("");
    use("ldap");
    restart();
  }
  void create_with_own_groups(const std::string& name) {
    api.create({.name = name, .application = name, .extra = R"({"metadata": {"annotations": {
        "yunikorn.apache.org/user.info": "{\"user\": \"di\", \"groups\": [\"web\"]}"}}})"});
  }
  std::string groups_of_all() {
    std::vector<std::string> groups;
    for (const auto& each : core.query({.partition = "default", .applications = {true}}).applications) {
      groups.push_back(absl::StrJoin(each->spec->user.groups, ","));
    }
    return absl::StrJoin(groups, " ");
  }
};

TEST_CASE_FIXTURE(DirectoryRig, "groups: a pod waits for its user's, and holds up no other") {
  api.create({.name = "a1", .user = "ann"});
  api.create({.name = "a2", .application = autogen_id, .user = "ann"});
  api.create({.name = "gone", .user = "ann"});
  create_with_own_groups("other");
  pass(5s);
  CHECK(node_of("other") == "n1");
  CHECK(node_of("a1") + node_of("a2") == "");
  CHECK(api.pods.at("a1").message == "It waits for the groups of the user \"ann\".");
  api.delete_pod("gone");
  answer();
  CHECK(lookups == 1);
  CHECK(charged_to("a1") == "app in root.ml as ann");
  CHECK(node_of("a1") + node_of("a2") == "n1n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DirectoryRig, "groups: an outage neither fails a pod nor admits it, and ends by itself") {
  is_down = true;
  api.create({.name = "a", .user = "ann"});
  keep_answering(60);
  CHECK(lookups <= 21);
  CHECK(api.pods.at("a").phase == "Pending");
  CHECK(charged_to("a") == "");
  CHECK(condition_of("a") == "SchedulingSkipped");
  CHECK(absl::StrContains(api.pods.at("a").message, "cannot be looked up: it is down"));
  CHECK(count("event a FailedScheduling") == 1);
  SUBCASE("when the directory is back") {
    is_down = false;
    keep_answering(5);
    CHECK(charged_to("a") == "app in root.ml as ann");
  }
  SUBCASE("when the resolver is turned off") {
    use("");
    pass(1s);
    CHECK(charged_to("a") == "app in root.rest as ann");
  }
  CHECK(node_of("a") == "n1");
}

TEST_CASE_FIXTURE(DirectoryRig, "groups: running work keeps its queue and groups, and grows, without the directory") {
  api.create({.name = "a1", .user = "ann"});
  answer();
  is_down = true;
  SUBCASE("once the cache has expired") { pass(400s); }
  SUBCASE("across a restart") { restart_without_cache(); }
  api.create({.name = "a2", .user = "ann"});
  api.create({.name = "new", .application = "new", .user = "ann"});
  keep_answering(3);
  CHECK(charged_to("a1") == "app in root.ml as ann");
  CHECK(groups_of_all() == "ann,ml");
  CHECK(node_of("a2") == "n1");
  CHECK(charged_to("new") == "");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DirectoryRig, "groups: a start waits for the users of another scheduler's pods, but not for long") {
  api.create({.name = "old", .cpu = 2, .node = "n1", .user = "ann"});
  api.create({.name = "new", .application = "new", .user = "cy"});
  create_with_own_groups("other");
  restart_without_cache();
  SUBCASE("if the directory answers") {
    tasks.back()();
    tasks.pop_back();
    pass(1s);
  }
  SUBCASE("if it is silent") {
    pass(3s);
    CHECK(node_of("other") == "n1");
    CHECK(faults() == "");
  }
  answer();
  CHECK(charged_to("old") == "app in root.ml as ann");
  CHECK(node_of("new") == "");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DirectoryRig, "groups: a gang keeps its placeholders across a restart in an outage") {
  api.put_node("n1", 1);
  for (const char* name : {"a", "b"}) api.create({.name = name, .gang = 2, .user = "ann"});
  keep_answering(5);
  REQUIRE(placeholders().size() == 2);
  is_down = true;
  restart_without_cache();
  keep_answering(10);
  CHECK(count("delete") == 0);
  is_down = false;
  api.put_node("n1", 2);
  keep_answering(10);
  CHECK(node_of("a") + node_of("b") == "n1n1");
  CHECK(count("create") == 2);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(DirectoryRig, "groups: a copy of the scheduler has the cached ones, and times out only once") {
  api.create({.name = "a", .user = "ann"});
  answer();
  const GroupSources copy = gateway().group_sources_for_a_copy();
  CHECK_FALSE(copy.run);
  CHECK(copy.ldap("bo") == std::vector<std::string>{"bo", "ops"});
  is_down = true;
  lookups = 0;
  for (const char* user : {"cy", "di"}) CHECK_THROWS_AS(copy.ldap(user), LookupFailure);
  CHECK(copy.ldap("ann") == std::vector<std::string>{"ann", "ml"});
  CHECK(lookups == 1);
}

}  // namespace
}  // namespace troupe::kube
