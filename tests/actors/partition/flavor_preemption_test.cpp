// Guarantees on flavors, and quota preemption.
#include "runtime/wording/preemption_sentence.hpp"
#include "tests/actors/partition/flavored_cluster.hpp"

namespace troupe {
namespace {

// `holder` has all 16 GPUs.
struct FullModels : FlavoredCluster {
  void fill(const std::string& owners_quota, const std::string& holders_quota = "") {
    configure(fmt::format("{{name: owner, resources: {{{}}}}}, {{name: holder, resources: {{{}}}}}", owners_quota,
                          holders_quota));
    add_gpus("h", "h100", 8);
    add_gpus("a", "a100", 8);
    add_application("holder", "root.holder");
    add_application("owner", "root.owner");
    put_many("holder", 8, "", "h");
    put_many("holder", 8, "", "a");
  }
};

TEST_CASE_FIXTURE(FullModels, "flavors: a guarantee on a flavor is won back there, and no more") {
  std::string holders_quota;
  SUBCASE("from a queue without a guarantee") { holders_quota = ""; }
  SUBCASE("from one that is guaranteed another flavor") { holders_quota = "guaranteed: {gpu@a100: 8}"; }
  SUBCASE("from one that is within a guarantee on any flavor") { holders_quota = "guaranteed: {gpu: 16}"; }
  SUBCASE("from one that is above its own") { holders_quota = "guaranteed: {gpu@h100: 5}"; }
  fill("guaranteed: {gpu@h100: 3}", holders_quota);
  put_many("owner", 6);
  CHECK(settle_evictions() == 3);
  CHECK(count_on("h", "owner") == 3);
  CHECK(sentence_of(*why("owner").preemption).find("gpu@h100, but the guarantee of root.owner is 3, with 3 in use") !=
        std::string::npos);

  put_many("holder", 3);
  CHECK_MESSAGE(settle_evictions() == 0, "the victims do not evict back");
}

TEST_CASE_FIXTURE(FullModels, "flavors: a guarantee on one flavor wins no other") {
  SUBCASE("alone") { fill("guaranteed: {gpu@a100: 4}"); }
  SUBCASE("beside one of another type") { fill("guaranteed: {gpu@a100: 4, pods: 50}"); }
  put_many("owner", 2, "h100");
  CHECK(settle_evictions() == 0);
  CHECK(sentence_of(*why("owner").preemption) ==
        "It does not preempt: the guarantee of root.owner is only on flavors that it cannot use (gpu@a100:4).");
}

TEST_CASE_FIXTURE(FullModels, "flavors: a guarantee on any flavor takes only what is borrowed") {
  fill("guaranteed: {gpu: 16}", "guaranteed: {gpu@h100: 8, gpu@a100: 6}");
  put_many("owner", 4);
  CHECK(settle_evictions() == 2);
  CHECK(count_on("a", "owner") == 2);
}

TEST_CASE_FIXTURE(FullModels, "flavors: a preemptor keeps to its maximum on a flavor") {
  fill("guaranteed: {gpu: 4}, max: {gpu@a100: 1}");
  put_many("owner", 3, "a100");
  put_many("owner", 2);
  CHECK(settle_evictions() == 3);
  CHECK(count_on("a", "owner") == 1);
  CHECK(count_on("h", "owner") == 2);
}

TEST_CASE_FIXTURE(FullModels, "flavors: a gang wins one flavor or several, each within its guarantee") {
  fill("guaranteed: {gpu@h100: 3, gpu@a100: 2}");
  int members = 0;
  SUBCASE("one") { members = 3; }
  SUBCASE("both") { members = 5; }
  SUBCASE("too many") { members = 6; }
  add_gang("gang", "root.owner", members);
  put_many("gang", members);
  put(pod("gang", "launcher", 0));
  CHECK(settle_evictions() == (members == 6 ? 0 : members));
  CHECK(count_on("h", "gang") <= 4);
  CHECK(usage("root.owner", "gpu") == (members == 6 ? 0 : members));
  CHECK(usage("root.owner", "gpu@h100") <= 3);
  CHECK(usage("root.owner", "gpu@a100") <= 2);
}

TEST_CASE_FIXTURE(FlavoredCluster, "flavors: a parent's maximum on a flavor is won back from the pods on that flavor") {
  configure(
      "{name: lab, resources: {max: {gpu@h100: 2}}, queues: [{name: owner, resources: {guaranteed: {gpu@h100: 1}}}, "
      "{name: holder}]}");
  add_gpus("h", "h100", 8);
  add_gpus("a", "a100", 8);
  add_application("holder", "root.lab.holder");
  add_application("owner", "root.lab.owner");
  put_many("holder", 2, "", "h");
  put_many("holder", 2, "", "a");
  put_many("owner", 1, "h100");
  settle();
  CHECK_MESSAGE(count_on("", "owner") == 1, "its victim still uses the quota");
  put_many("holder", 1, "h100");
  CHECK(settle_evictions() == 1);
  CHECK(count_on("h", "owner") == 1);
  CHECK(count_on("a", "holder") == 2);
}

TEST_CASE_FIXTURE(FullModels, "flavors: after a restart, an ask that awaited its victim holds its guarantee again") {
  fill("guaranteed: {gpu@h100: 1}");
  Ask leaving = pod("holder", "holder1");
  leaving.traits =
      std::make_shared<const Traits>(Traits{.constraints = leaving.traits->constraints, .terminating = true});
  put(leaving, "h");
  put_many("owner", 1);
  pods["restored"] = {pod("owner", "restored")};
  send(PutAllocation{.ask = std::make_shared<Ask>(pod("owner", "restored")), .nominated_node = "h"});
  CHECK(settle_evictions() == 0);
  release("holder1");
  settle();
  CHECK(pods.at("restored").node == "h");
}

TEST_CASE_FIXTURE(FullModels, "flavors: quota preemption takes the excess from that flavor") {
  fill("");
  settle();
  configure("{name: holder, resources: {max: {gpu@h100: 5}}, properties: {quota.preemption.delay: 1s}}");
  CHECK(settle_evictions() == 3);
  CHECK(count_on("h", "holder") == 5);
}

}  // namespace
}  // namespace troupe
