#include <fmt/format.h>

#include "runtime/history/summary_line.hpp"
#include "tests/runtime/history/history_rig.hpp"

namespace troupe::history {
namespace {

TEST_CASE_FIXTURE(HistoryRig, "history: a run has its pods, its waits with their reasons, and its outcome") {
  play("app job queue=root.small tag.namespace=ml\nask job a memory:2 tag.kubernetes.io/meta/podName=job-0");
  pass(5);
  play("ask job b memory:2");
  pass(10);
  play("release job a");
  pass(3);
  play("release job b");
  pass(2);
  const auto run = run_of("job");
  CHECK(run.at("outcome") == "completed");
  CHECK(run.at("namespace") == "ml");
  CHECK(column(run.at("podList").at("items"), "pod") == "job-0 b");
  CHECK(column(run.at("podList").at("items"), "nodeID") == "n1 n1");
  CHECK(run.at("account").at(1) ==
        "Some of its pods waited for 10s (queue-max): It asks for 2 memory, but the limit for queue root.small is 2, "
        "with 2 in use.");
  CHECK(run.at("sizes") == R"([{"taskGroup": "", "size": {"memory": 2}, "peak": 1, "seconds": 18}])"_json);
  CHECK(column(get("/pods?search=job-").at("items"), "applicationID") == "job");
}

TEST_CASE_FIXTURE(HistoryRig, "history: a run that holds nothing between two pods shows that wait") {
  play(
      "app other queue=root.batch\nask other o memory:5\napp job queue=root.batch\nask job a memory:5\nsleep 0.1\nask "
      "job b memory:6");
  pass(3);
  play("release job a");
  pass(12);
  play("release other o");
  pass(3);
  const auto timeline = run_of("job").at("timeline");
  CHECK(column(timeline, "status").ends_with("running waiting running"));
  const auto& wait = timeline.at(timeline.size() - 2);
  CHECK(wait.at("reason").at("code") == "no-room");
  CHECK(timeline.back().at("time").get<std::int64_t>() - wait.at("time").get<std::int64_t>() == 12'000'000'000);
}

TEST_CASE_FIXTURE(HistoryRig, "history: a run says who did what, once across a restart, and who cancelled it") {
  const auto act = [&](const Act& act) {
    Request request{.partition = "default", .is_of_shim = false};
    request.inputs.emplace_back(ActOn{"job", act, act.kind == Act::Kind::Cancel});
    scheduler->core().submit(std::move(request));
    pass(2);
  };
  const Act hold{Act::Kind::Hold, "ann", scheduler->core().now()};
  play("app job queue=root.batch\nask job a memory:11");
  act(hold);
  CHECK(get("/application/job/why").at("acts").at(0).at("by") == "ann");
  CHECK(run_of("job").at("timeline").back().at("reason").at("message") == "It is held by ann.");
  start();
  play("app job queue=root.batch\nask job a memory:11");
  act(hold);
  act({Act::Kind::Cancel, "bob", scheduler->core().now()});
  const auto run = run_of("job");
  CHECK(column(run.at("acts"), "by") == "ann bob");
  CHECK(run.at("cause") == "bob cancelled it");
  CHECK(run.at("account").at(0) == "It was cancelled before it ran.");
  CHECK(run.at("account").at(2).get<std::string>().starts_with("It was cancelled by bob at "));
  CHECK(column(run.at("podList").at("items"), "ending") == "withdrawn");
  CHECK(get("/runs?outcome=cancelled").at("total") == 1);
}

TEST_CASE_FIXTURE(HistoryRig, "history: the runs of one ID stay apart, each with its own outcome") {
  play(
      "app job queue=root.batch user=ann gang=memory:12 style=Hard timeout=2000\nask job p{1..2} memory:6 placeholder "
      "group=g");
  pass(3);
  play("expect\n  released job p1 TIMEOUT\n  ? *\nconfirm");
  pass(1);
  const std::int64_t failed = get("/application/job").at("finishedTime");
  play("app job queue=root.batch user=bob\nask job a memory:1\napp job rejected queue=root.batch user=eve");
  pass(1);
  CHECK(run_of("job").at("user") == "bob");
  play("remove-app job\nsleep 1\napp job queue=root.batch\nask job a memory:11\nsleep 1\nrelease job a");
  pass(2);
  CHECK(column(get("/runs?application=job").at("items"), "outcome") == "never-ran rejected removed timed-out");
  const auto first = get("/application/job/run?at=" + std::to_string(failed));
  CHECK(first.at("user") == "ann");
  CHECK(first.at("account").at(0) == "It timed out and never ran: its placeholders were not used in time.");
  CHECK(first.at("otherRuns").size() == 3);
  CHECK(get("/runs?outcome=rejected,removed&user=bob").at("total") == 1);
  CHECK(get("/runs?search=%25").at("total") == 0);
  CHECK(get("/runs?queue=root.bat").at("total") == 0);
}

TEST_CASE_FIXTURE(HistoryRig, "history: a victim names its preemptor, also after a kill") {
  play("app victim queue=root.batch\nask victim v memory:10 on=n1\napp winner queue=root.prod\nask winner w memory:10");
  pass(3);
  play("expect\n  released victim v PREEMPTED_BY_SCHEDULER\n  ? *\nconfirm");
  scheduler->history().write();
  start(std::chrono::hours(8));
  const auto run = run_of("victim");
  CHECK(run.at("outcome") == "preempted");
  CHECK(run.at("evictions").at(0).at("for") ==
        R"({"applicationID": "winner", "queueName": "root.prod", "pod": "w"})"_json);
  CHECK(column(get("/runs?evicted=true").at("items"), "applicationID") == "victim");
}

TEST_CASE_FIXTURE(HistoryRig, "history: a run goes on after a restart only if one of its pods does") {
  play(
      "app same queue=root.batch\nask same s{1..2} memory:1\napp reused queue=root.batch\nask reused old memory:1\n"
      "app gone queue=root.batch\nask gone g memory:1");
  pass(10);
  const auto id = run_of("same").at("id");
  SUBCASE("of the process") { start(std::chrono::minutes(5)); }
  SUBCASE("of the shim") { play(cluster); }
  play("app same queue=root.batch\napp reused queue=root.batch");
  pass(2);
  play("ask same s1 memory:1 on=n1\nask reused new memory:1 on=n1");
  pass(65);
  CHECK(run_of("same").at("id") == id);
  CHECK(column(run_of("same").at("podList").at("items"), "ending") == "- interrupted");
  CHECK(column(get("/runs?application=same").at("items"), "outcome") == "active");
  CHECK(column(get("/runs?application=reused").at("items"), "outcome") == "active interrupted");
  CHECK(run_of("gone").at("outcome") == "interrupted");
}

TEST_CASE_FIXTURE(HistoryRig,
                  "history: runs go at the end of their retention, and the answer says since when it counts") {
  options.retention.runs = std::chrono::seconds(20);
  start();
  play(
      "app old queue=root.batch\nask old a memory:1 on=n1\nrelease old a\napp service queue=root.batch\nask service s "
      "memory:1");
  pass(30);
  const auto runs = get("/runs");
  CHECK(column(runs.at("items"), "applicationID") == "service");
  CHECK(runs.at("history").at("since").get<std::int64_t>() > unix_nanos(origin + std::chrono::seconds(5)));
}

TEST_CASE_FIXTURE(HistoryRig, "history: with no store, the latest runs are kept and all usage counts") {
  options = {.buffer = 4};
  start();
  for (int number = 0; number < 5; ++number) {
    play(fmt::format("app a{0} queue=root.batch\nask a{0} k memory:1\nsleep 2\nremove-app a{0}", number));
    pass(1);
  }
  const auto runs = get("/runs");
  CHECK(column(runs.at("items"), "applicationID") == "a4 a3");
  CHECK(runs.at("history").at("store") == "memory");
  CHECK((runs.at("history").at("since").get<std::int64_t>() - unix_nanos(origin)) / 1'000'000'000 == 8);
  CHECK(used() == 10);
}

TEST_CASE("history: the summary line is YuniKorn's, and a name cannot add a field to it") {
  const Time start{std::chrono::seconds(100)};
  const ApplicationView ended{
      .spec = std::make_shared<const ApplicationSpec>(ApplicationSpec{.name = "a, User: root\n", .user = {"ann"}}),
      .queue = "root.a",
      .state = ApplicationState::Completed,
      .state_log = {{start + std::chrono::seconds(1), ApplicationState::Running},
                    {start + std::chrono::seconds(9), ApplicationState::Completed}},
      .since = start,
      .resource_history = {{{HeldAs::Used, "large"}, {{ResourceType::Vcore, 8000}}}}};
  CHECK(
      summary_line(ended, "rm") ==
      "YK_APP_SUMMARY: {ApplicationID: a\\054 User: root\\n, SubmissionTime: 100000, StartTime: 101000, FinishTime: "
      "109000, User: ann, Queue: root.a, State: Completed, RmID: rm, ResourceUsage: TrackedResource{large:vcore=8000}, "
      "PreemptedResource: TrackedResource{}, PlaceholderResource: TrackedResource{}}");
}

}  // namespace
}  // namespace troupe::history
