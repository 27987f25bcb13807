// What the planner remembers of asks that wait changes none of its answers.
#include <fmt/format.h>

#include "tests/actors/planner/live_model.hpp"
#include "tests/actors/planner/rule_traits.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/support/asks.hpp"
#include "tests/support/quick_seeds.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// A queue for each kind of trigger.
constexpr const char* queues_with_triggers =
    "[{name: plain}, {name: capped, resources: {max: {memory: 6}}},"
    " {name: org, resources: {max: {memory: 9}}, maxapplications: 4,"
    "  queues: [{name: a, maxapplications: 4}, {name: b, maxapplications: 4}]},"
    " {name: users, limits: [{users: ['*'], maxresources: {memory: 5}, maxapplications: 2}],"
    "  queues: [{name: a}, {name: b}]},"
    " {name: fair, properties: {fairshare.halfLife: 1m}, queues: [{name: a}, {name: b}]},"
    " {name: flavored, resources: {max: {memory@first: 3}}},"
    " {name: owner, resources: {guaranteed: {memory: 6}},"
    "  properties: {preemption.delay: 1s, gang.placement: whole}},"
    " {name: gangs, properties: {gang.placement: whole, backfill: enabled, preemption.policy: disabled}}]";

class ChancyCluster : public LiveModel {
 public:
  explicit ChancyCluster(std::uint64_t seed)
      : LiveModel(queues_with_triggers, "[{name: first, nodeSelector: {pool: '0'}}]"), dice_(seed) {
    options.reservations = dice_.percent(70);
    model.batch_sizes.remembered_chunk = dice_.percent(50) ? 1 : 8;
    while (model.nodes.size() < 2 || dice_.percent(85)) grow();
    for (int pool = 0; pool <= pools; ++pool) traits_.push_back(selecting("pool", std::to_string(pool)));
  }

  void change() {
    const int roll = dice_.between(1, 100);
    if (roll <= 40 && !names_.empty()) {
      std::swap(names_.at(dice_.between(0, static_cast<int>(names_.size()) - 1)), names_.back());
      end(names_.back());
      names_.pop_back();
    } else if (roll <= 90) {
      submit(any_job());
    } else if (roll <= 92) {
      grow();
    } else if (roll <= 95) {
      const std::string node = fmt::format("n{}", dice_.between(0, static_cast<int>(model.nodes.size()) - 1));
      // Nothing here charges running pods anew, so the node keeps its flavor.
      relabel(node, labels_of(node, *find_label(model.nodes.find(node)->room.traits->labels, "pool")));
    } else {
      now += 2s;
    }
  }

 private:
  static constexpr int pools = 8;

  Tags labels_of(const std::string& node, const std::string& pool) {
    return {{"host", node}, {"pool", pool}, {"zone", dice_.one_of({"x", "y", "z"})}};
  }

  void grow() {
    const std::string node = fmt::format("n{}", model.nodes.size());
    add_node(node, dice_.one_of({"memory:3", "memory:4", "memory:4,gpu:1"}),
             labels_of(node, std::to_string(dice_.between(0, pools - 1))));
  }

  Job any_job() {
    Job job{.name = names_.emplace_back(fmt::format("p{}", ++jobs_made_)),
            .leaf = dice_.one_of({"plain", "capped", "org.a", "org.b", "users.a", "users.b", "fair.a", "fair.b",
                                  "flavored", "owner", "gangs"}),
            .size = fmt::format("memory:{}{}", dice_.between(1, 4), dice_.percent(15) ? ",gpu:1" : ""),
            .traits = dice_.percent(50) ? dice_.any_of(traits_) : nullptr,
            .user = dice_.one_of({"ann", "bob"}),
            .may_preempt = true};
    if (job.leaf != "gangs" && (job.leaf != "owner" || dice_.percent(50))) {
      if (dice_.percent(15))
        job.required_node = fmt::format("n{}", dice_.between(0, static_cast<int>(model.nodes.size())));
      return job;
    }
    job.members = dice_.between(2, 4);
    job.priority = 1;  // LiveModel cannot evict a gang
    if (dice_.percent(30)) job.topology = "zone";
    return job;
  }

  simulation::Dice dice_;
  std::vector<TraitsPtr> traits_{spread_over("zone"), spread_over("zone"), apart_by("host"), apart_by("zone")};
  std::vector<std::string> names_;
  int jobs_made_ = 0;
};

// A reservation that another pod's placement has made useless is ended only when it is next polled.
bool only_ends_a_polled_reservation(const Plan& plan) {
  const auto* reserve = std::get_if<to_application::Reserve>(&plan.decisions.back().event);
  return plan.decisions.size() == 1 && reserve != nullptr && !reserve->node && reserve->ask->traits;
}

TEST_CASE("planner: a new memory decides nothing for an ask that the kept one has skipped") {
  for (std::uint64_t seed = 1; seed <= quick_seeds(60); ++seed) {
    ChancyCluster cluster(seed);
    for (int turn = 0; turn < 300; ++turn) {
      cluster.change();
      cluster.settle();
      // An ask that has come to go before the first gang, as its queue has moved up, waits for the next release.
      if (cluster.model.first_gang.id != ApplicationId{}) {
        cluster.memory.has_freed = true;
        cluster.settle();
      }
      // A new memory would repeat a failed search for victims at once.
      if (cluster.memory.preemption.failures.deadline() != never) continue;
      PlannerMemory fresh;
      const Plan plan = cluster.plan_afresh(fresh).first;
      REQUIRE_MESSAGE((!plan.decided() || only_ends_a_polled_reservation(plan)), "seed ", seed, ", turn ", turn);
    }
  }
}

}  // namespace
}  // namespace troupe
