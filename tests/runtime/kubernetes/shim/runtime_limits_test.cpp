#include <doctest/doctest.h>
#include <fmt/format.h>

#include "messages/start_estimate.hpp"
#include "tests/runtime/kubernetes/shim/rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

struct LimitsRig : Rig {
  void set_up(int cpus, const std::string& properties = "", const std::string& keys = "") {
    reload(fmt::format("[{{name: a, submitacl: '*', properties: {{backfill: enabled, {}}}, {}}}]", properties, keys));
    api.put_node("n1", cpus);
    began = core.now();
  }
  // With no deadline if `seconds` is zero.
  void add(const std::string& name, const std::string& application, int seconds) {
    const std::string extra =
        seconds == 0 ? "" : fmt::format(R"({{"spec": {{"activeDeadlineSeconds": {}}}}})", seconds);
    api.create({.name = name, .application = application, .extra = extra});
    pass(1s);
  }
  void add_gang(const std::string& application, const std::vector<int>& deadlines) {
    for (std::size_t index = 0; index < deadlines.size(); ++index) {
      api.create({.name = application + std::to_string(index + 1),
                  .application = application,
                  .extra = fmt::format(R"({{"metadata": {{"annotations": {{"troupe/minMembers": "{}"}}}},
                                            "spec": {{"activeDeadlineSeconds": {}}}}})",
                                       deadlines.size(), deadlines[index])});
    }
    pass(1s);
  }
  // In seconds since the set-up, or -1 if it is unknown.
  std::int64_t start_of_gang() {
    const PartitionView view = core.query({.partition = "default", .explain = {"gang"}, .in_depth = true});
    const Time start = view.explanations.at(0).start->time;
    return start == never ? -1 : std::chrono::round<std::chrono::seconds>(start - began).count();
  }
  bool runs(const std::string& pod) const {
    return api.pods.contains(pod) && !node_of(pod).empty() && !api.pods.at(pod).terminating;
  }

  Time began;
};

TEST_CASE_FIXTURE(LimitsRig, "limits: each pod's deadline runs from its own start, also after a restart") {
  SUBCASE("for room") { set_up(4); }
  SUBCASE("for quota") { set_up(40, "", "resources: {max: {vcore: 4}}"); }
  add("first", "job", 100);
  add("second", "job", 200);
  add("open", "job", 0);
  add_gang("gang", {900, 900, 900});
  CHECK(start_of_gang() == 201);
  restart();
  pass(4s);
  CHECK(start_of_gang() == 201);
  add("long", "other", 300);
  add("none", "other", 0);
  add("short", "other", 60);
  CHECK(!runs("long"));
  CHECK(!runs("none"));
  CHECK(runs("short"));
  CHECK(start_of_gang() == 201);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(LimitsRig, "limits: deadlines replace the queue's default, but not its maximum") {
  set_up(3, "runtime.default: 100s, runtime.max: 500s");
  std::int64_t start = 0;
  SUBCASE("a longer deadline") { add("pod", "job", static_cast<int>(start = 300)); }
  SUBCASE("a shorter one") { add("pod", "job", static_cast<int>(start = 50)); }
  SUBCASE("one above the maximum") {
    add("pod", "job", 900);
    start = 500;
  }
  SUBCASE("a pod without one") {
    add("pod", "job", 300);
    add("open", "job", 0);
    start = 100;
  }
  add_gang("gang", {900, 900, 900});
  CHECK(start_of_gang() == start);
  restart();
  pass(4s);
  CHECK(start_of_gang() == start);
}

TEST_CASE_FIXTURE(LimitsRig, "limits: a gang is backfilled by its longest deadline") {
  set_up(3);
  add("pod", "job", 100);
  add_gang("gang", {900, 900, 900});
  add_gang("mixed", {200, 50});
  add_gang("short", {60, 50});
  CHECK(!runs("mixed1"));
  CHECK(runs("short1"));
  CHECK(runs("short2"));
}

TEST_CASE_FIXTURE(LimitsRig, "limits: a pod past its deadline is left to its kubelet, and its end is unknown") {
  set_up(2);
  add("pod", "job", 100);
  add_gang("gang", {900, 900});
  add("short", "other", 20);
  REQUIRE(runs("short"));
  pass(30s);
  CHECK(start_of_gang() == -1);
  finish("pod");
  pass(4s);
  CHECK(runs("short"));
  finish("short");
  pass(4s);
  CHECK(runs("gang1"));
}

}  // namespace
}  // namespace troupe::kube
