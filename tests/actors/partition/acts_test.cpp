#include <doctest/doctest.h>
#include <fmt/format.h>

#include "messages/start_estimate.hpp"
#include "runtime/health/audit.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

struct ActCluster : TypedCluster {
  using enum Act::Kind;

  void configure(const std::string& queues) {
    core.reconfigure(load_config(fmt::format(R"(partitions:
- name: default
  placementrules: [{{name: provided, create: true}}]
  queues: [{{name: root, submitacl: '*', queues: [{}]}}])",
                                             queues))
                         .configuration);
    run();
  }
  void submit(const std::string& name, const std::string& queue, std::string_view size, std::int32_t priority = 0) {
    add_application({.name = name, .queue = queue, .user = {"u"}, .max_runtime = 100s});
    put({.key = name,
         .application = name,
         .shape = shape_of(size),
         .priority = priority,
         .may_be_preempted = true,
         .may_preempt = true});
    run(10ms);
  }
  void submit_gang(const std::string& name, const std::string& queue, int members, bool hard = true) {
    add_application({.name = name,
                     .queue = queue,
                     .user = {"u"},
                     .gang = amounts(fmt::format("memory:{}", members)),
                     .hard = hard,
                     .placeholder_timeout = 60s});
    for (int member = 0; member < members; ++member) {
      put({.key = fmt::format("{}{}", name, member),
           .application = name,
           .task_group = "g",
           .shape = shape_of("memory:1"),
           .placeholder = true});
    }
    run(10ms);
  }
  void act(Act::Kind kind, const std::string& application) {
    send(ActOn{application, {kind, "olga", core.now()}, kind == Cancel});
    run(10ms);
  }
  void end(const std::string& pod) {
    release(pod);
    run();
  }
  std::string running() {
    CHECK(audit(core.query(audit_query("default"))).empty());
    std::vector<std::string> keys;
    for (const auto& [key, pod] : pods) {
      if (!pod.node.empty()) keys.push_back(key);
    }
    return fmt::to_string(fmt::join(keys, " "));
  }
  Explanation why(const std::string& application) {
    return core.query({.partition = "default", .explain = {application}, .in_depth = true}).explanations.at(0);
  }
  std::string sentence(const std::string& application) { return sentence_of(*why(application).reasons.at(0).reason); }
};

TEST_CASE_FIXTURE(ActCluster,
                  "acts: a held application keeps what runs, starts nothing, and gives up its reservation") {
  add_node("n1", "memory:2");
  add_node("n2", "memory:2");
  submit("job", "root.borrower", "memory:1");
  submit("other", "root.borrower", "memory:1");
  put({.key = "job2", .application = "job", .shape = shape_of("memory:2")});
  run(5s);
  act(Hold, "job");
  submit("small", "root.borrower", "memory:1");
  submit("tiny", "root.borrower", "memory:1");
  CHECK(running() == "job other small tiny");
  add_node("n3", "memory:2");
  run(5s);
  CHECK(sentence("job") == "It is held by olga.");
  CHECK(why("job").position == 0);
  CHECK(why("job").start == nullptr);
  act(Release, "job");
  CHECK(running() == "job job2 other small tiny");
}

TEST_CASE_FIXTURE(ActCluster, "acts: a held application evicts nobody, and its notices are called off") {
  configure(
      "{name: owner, resources: {guaranteed: {memory: 9}}, properties: {preemption.delay: 1s}},"
      "{name: borrower, properties: {preemption.notice: 1m}}");
  add_node("n1", "memory:1");
  submit("victim", "root.borrower", "memory:1");
  submit("job", "root.owner", "memory:1");
  run(10s);
  REQUIRE(why("job").reasons.at(0).reason->code == Reason::Code::AwaitingRelease);
  act(Hold, "job");
  run(5min);
  CHECK(released.empty());
  act(Release, "job");
  run(2min);
  CHECK(released.contains("victim"));
}

TEST_CASE_FIXTURE(ActCluster, "acts: a held application's priority does not lift its queue") {
  configure("{name: a}, {name: b}");
  submit("urgent", "root.a", "memory:1", 9);
  submit("low", "root.a", "memory:1", 1);
  submit("middle", "root.b", "memory:1", 5);
  act(Hold, "urgent");
  add_node("n1", "memory:1");
  run();
  CHECK(running() == "middle");
}

TEST_CASE_FIXTURE(ActCluster, "acts: a held gang is not protected, and its timeout starts again at its release") {
  add_node("n1", "memory:3");
  submit("first", "root.batch", "memory:1");
  SUBCASE("placed whole") {
    submit_gang("gang", "root.batch", 3);
    add_application("later", "root.batch");
    put({.key = "later", .application = "later", .shape = shape_of("memory:1")});
    run(5s);
    CHECK(running() == "first");
    act(Hold, "gang");
    CHECK(running() == "first later");
  }
  SUBCASE("placed in part") {
    submit_gang("gang", "root.borrower", 3);
    run(50s);
    act(Hold, "gang");
    run(1h);
    act(Release, "gang");
    run(59s);
    CHECK(released.empty());
    run(2s);
    CHECK(released.size() == 3);
  }
}

TEST_CASE_FIXTURE(ActCluster, "acts: a hold keeps members from their placeholders, unless one has taken its own") {
  add_node("n1", "memory:2");
  submit_gang("gang", "root.borrower", 2);
  const auto add_member = [&](const char* key) {
    put({.key = key, .application = "gang", .task_group = "g", .shape = shape_of("memory:1")});
    run();
    confirm_releases();
    run();
  };
  act(Hold, "gang");
  add_member("a");
  CHECK(running() == "gang0 gang1");
  act(Release, "gang");
  act(Hold, "gang");
  add_member("b");
  add_member("c");
  CHECK(running() == "a b");
}

TEST_CASE_FIXTURE(ActCluster, "acts: queue.held holds all below it, and a reload acts at once") {
  const auto hold = [&](const char* value) {
    configure(
        fmt::format("{{name: free}}, {{name: org, properties: {{queue.held: {}}}, "
                    "queues: [{{name: team, properties: {{queue.held: false}}}}]}}",
                    value));
  };
  hold("true");
  add_node("n1", "memory:9");
  submit("configured", "root.org.team", "memory:1");
  submit("dynamic", "root.org.made", "memory:1");
  submit("both", "root.org.team", "memory:1");
  submit("free", "root.free", "memory:1");
  act(Release, "configured");
  act(Hold, "both");
  CHECK(running() == "free");
  CHECK(sentence("dynamic") == "The queue root.org is held.");
  SUBCASE("cleared") { hold("false"); }
  SUBCASE("dropped") { configure("{name: free}"); }
  CHECK(running() == "configured dynamic free");
}

TEST_CASE_FIXTURE(ActCluster, "acts: the latest promotion goes first under any policy, also past reservations") {
  SUBCASE("fifo") { configure("{name: a}"); }
  SUBCASE("fair") { configure("{name: a, properties: {application.sort.policy: fair}}"); }
  SUBCASE("by past use") { configure("{name: a, properties: {fairshare.halfLife: 1h}}"); }
  for (const char* node : {"n1", "n2"}) add_node(node, "memory:3");
  for (const char* name : {"blocker", "stays"}) submit(name, "root.a", "memory:2");
  for (const char* name : {"urgent", "urgent2"}) submit(name, "root.a", "memory:2", 9);
  run(5s);
  for (const char* name : {"second", "first", "undone"}) {
    submit(name, "root.a", "memory:2");
    act(Promote, name);
  }
  act(Demote, "undone");
  CHECK(why("first").position == 1);
  CHECK(why("second").position == 2);
  CHECK(why("first").start->time < why("urgent").start->time);
  end("blocker");
  end("stays");
  CHECK(running() == "first second");
}

TEST_CASE_FIXTURE(ActCluster, "acts: a promotion passes the first gang of its queue, and a promoted gang is first") {
  add_node("n1", "memory:3");
  submit("runs", "root.batch", "memory:1");
  submit_gang("gang", "root.batch", 3);
  SUBCASE("a pod") {
    add_application("pod", "root.batch");
    put({.key = "pod", .application = "pod", .shape = shape_of("memory:1")});
    run(5s);
    REQUIRE(running() == "runs");
    act(Promote, "pod");
    CHECK(running() == "pod runs");
  }
  SUBCASE("a gang") {
    submit_gang("later", "root.batch", 3);
    act(Promote, "later");
    end("runs");
    CHECK(running() == "later0 later1 later2");
  }
}

TEST_CASE_FIXTURE(ActCluster, "acts: a promotion breaks no quota, evicts nobody, and does not pass another queue") {
  configure("{name: a, resources: {max: {memory: 2}}}, {name: b}");
  add_node("n1", "memory:2");
  submit("runs", "root.a", "memory:1");
  submit("leaves", "root.b", "memory:1");
  submit("large", "root.a", "memory:2");
  submit("small", "root.a", "memory:1");
  submit("sibling", "root.b", "memory:1");
  act(Promote, "large");
  act(Promote, "small");
  run(5min);
  CHECK(released.empty());
  end("leaves");
  CHECK(running() == "runs sibling");
  add_node("n2", "memory:9");
  run();
  CHECK(running() == "runs sibling small");
}

TEST_CASE_FIXTURE(ActCluster, "acts: a cancelled application fails once its releases are confirmed") {
  add_node("n1", "memory:1");
  submit("job", "root.borrower", "memory:1");
  put({.key = "job2", .application = "job", .shape = shape_of("memory:1")});
  submit("next", "root.borrower", "memory:1");
  act(Cancel, "job");
  CHECK(released.size() == 2);
  CHECK(running() == "job");
  confirm_releases();
  run();
  CHECK(running() == "next");
  CHECK(core.query({.partition = "default", .history = true}).history.at(0)->state == ApplicationState::Failed);
}

}  // namespace
}  // namespace troupe
