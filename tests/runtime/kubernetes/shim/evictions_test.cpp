// A victim's eviction, and a restart at any point of it.
#include "runtime/kubernetes/objects/write.hpp"
#include "tests/runtime/kubernetes/shim/victim_rig.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

TEST_CASE_FIXTURE(VictimRig, "eviction: a terminating pod spares others until a minute after its grace period") {
  api.put_node("n1", 2);
  std::string application = "stuck";
  SUBCASE("ours") {}
  SUBCASE("another scheduler's") { application = ""; }
  api.create({.name = "stuck", .application = application, .node = "n1"});
  run({"working"});
  api.delete_pod("stuck");  // with 30 s of grace
  add_owner();
  pass(40s);
  for (const bool restarts : {false, true}) {
    if (restarts) restart();
    pass(20s);
    CHECK(deleted() == "stuck");
  }
  pass(12s);
  CHECK(deleted() == "stuck working");
  finish("working");
  pass(1s);
  CHECK(node_of("owner") == "n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "eviction: a victim that cannot be deleted is given up for another") {
  api.put_node("n1", 2);
  run({"second", "guarded"});
  SUBCASE("forbidden") { refuse_to_delete("guarded", 403); }
  SUBCASE("a webhook is down") { refuse_to_delete("guarded", 500); }
  add_owner();
  pass(55s);
  CHECK(deleted() == "");
  CHECK(api.pods.at("guarded").conditions.at("DisruptionTarget") == "PreemptionByScheduler");
  pass(25s);
  CHECK(deleted() == "second");
  CHECK(api.pods.at("guarded").conditions.at("DisruptionTarget") == "CalledOff");
  intercept = nullptr;
  finish_deleted();
  CHECK(node_of("owner") == "n1");
  add_owner(1, "later");
  pass(9min);
  CHECK(deleted() == "");
  pass(90s);
  CHECK(deleted() == "guarded");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "eviction: an API server that is away costs no more victims") {
  api.put_node("n1", 2);
  run({"second", "first"});
  refuse_to_delete("first", 503);
  add_owner();
  pass(3min);
  intercept = nullptr;
  pass(10s);
  CHECK(deleted() == "first");
}

TEST_CASE_FIXTURE(VictimRig, "eviction: a victim is told for which application and queue it goes") {
  api.put_node("n1", 1);
  run({"victim"});
  add_owner();
  CHECK(api.pods.at("victim").eviction_message ==
        "a queue wins back its guarantee: the room is for the application owner in the queue root.owner");
  CHECK(count("event victim Preempted") == 1);
  CHECK(noticed() == "");
}

TEST_CASE_FIXTURE(VictimRig, "eviction: a victim that is not bound yet waits again") {
  SUBCASE("without a notice") {}
  SUBCASE("with one") { set_queues("30s"); }
  api.put_node("n1", 1);
  api.put(Kind::StorageClass, "slow", R"({"provisioner": "disks", "volumeBindingMode": "WaitForFirstConsumer"})");
  api.put(Kind::Claim, "c", R"({"spec": {"storageClassName": "slow"}, "status": {"phase": "Pending"}})");
  api.create({.name = "victim",
              .extra = R"({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]}})"});
  pass(1s);
  REQUIRE(count("patch c") == 1);
  add_owner();
  CHECK(node_of("owner") == "n1");
  CHECK(charged_to("victim") == "app in root.a as nobody");
  CHECK(count("delete") + count("mark victim Preemption") + count("mark victim Notice") == 0);
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "eviction: a restart finishes a victim that is marked") {
  api.put_node("n1", 2);
  run({"other", "victim"});
  submit_owner();
  advance_until("mark victim PreemptionByScheduler", 1);
  restart();
  pass(10s);
  CHECK(deleted() == "victim");
  CHECK(count("mark victim") == 1);
  finish_deleted();
  CHECK(node_of("owner") == "n1");
  CHECK(faults() == "");
}

TEST_CASE_FIXTURE(VictimRig, "eviction: a restart finishes a gang that is evicted in part") {
  SUBCASE("without a notice") {}
  SUBCASE("after a notice") { set_queues("10s"); }
  api.put_node("n1", 3);
  for (const char* write : {"PreemptionByScheduler", "delete"}) {
    run_gang({"m1", "m2", "m3"}, 3);
    submit_owner();
    advance_until(write, 1);
    // Neither the preemptor nor the deleted members are left to tell of the eviction.
    api.delete_pod("owner");
    for (const std::string& name : names_of(&FakePod::terminating)) finish(name);
    restart();
    pass(1s);
    finish_deleted();
    CHECK(api.pods.empty());
    CHECK(faults() == "");
  }
}

TEST_CASE_FIXTURE(VictimRig, "eviction: a restart neither repeats quota preemption nor resets its timer") {
  api.put_node("n1", 4);
  run({"p1", "p2", "p3", "p4"});
  set_queues("0s", 2);
  configured = core.now();
  pass(15s);
  restart();
  pass(4s);
  CHECK(deleted() == "");
  SUBCASE("with one victim marked") { advance_until("mark", 1); }
  SUBCASE("with one deleted") { advance_until("delete", 1); }
  SUBCASE("with both deleted") { advance_until("delete", 2); }
  CHECK(core.now() == configured + 20s);
  restart();
  pass(45s);
  CHECK(count("delete") == 2);
  CHECK(faults() == "");
}

}  // namespace
}  // namespace troupe::kube
