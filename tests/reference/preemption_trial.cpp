#include "tests/reference/preemption_trial.hpp"

#include <algorithm>
#include <stdexcept>

#include "tests/reference/preemption_rules.hpp"
#include "tests/reference/real_core.hpp"
#include "tests/reference/steps.hpp"

namespace troupe::reference {
namespace {

constexpr int past_the_preemption_delay = -40;
constexpr const char* until_the_next_attempt = "sleep 2\n";

class PreemptionTrial {
 public:
  PreemptionTrial(const Scenario& scenario, Coverage& coverage)
      : scenario_(scenario), coverage_(coverage), core_(scenario.delivery_seed) {}

  std::string fault() {
    try {
      set_up();
      // This ends, since each ask that preempts must be running by the next round.
      for (std::string steps = crowd(); !steps.empty();) {
        steps = judge(core_.play(steps));
        if (steps.empty()) steps = judge(core_.play(until_the_next_attempt));
      }
    } catch (const std::exception& failure) {
      return core_.script() + "# " + failure.what() + "\n";
    }
    return "";
  }

 private:
  // Under a maximum victims may be on any node, and one ask may take the headroom that another has freed. So a trial
  // has either maximums or several claimants.
  bool has_one_claimant() const { return scenario_.delivery_seed % 3 == 0; }

  void set_up() {
    configuration_ = scenario_.configuration;
    for (Queue& queue : configuration_.queues) {
      queue.limits.clear();
      queue.max_applications = 0;
      queue.backoff_after.reset();
      if (!has_one_claimant()) queue.max = none_named;
    }
    core_.play(register_step(configuration_));

    nodes_ = scenario_.first_nodes;
    for (const Wave& wave : scenario_.waves) nodes_.insert(nodes_.end(), wave.added.begin(), wave.added.end());
    // The asks are enough to fill only a few.
    nodes_.resize(std::min<std::size_t>(nodes_.size(), 4));
    std::string steps;
    for (const Node& node : nodes_) steps += node_step({node.name, node.capacity});
    core_.play(steps);

    steps.clear();
    for (const Application& each : scenario_.applications) steps += application_step(each, configuration_.queues);
    core_.play(steps);
  }

  // Reports as running what fits, and returns the steps that send the claimants.
  std::string crowd() {
    std::string running_steps;
    std::string claimants;
    std::size_t claimants_left = has_one_claimant() ? 1 : 12;
    for (const Application& application : scenario_.applications) {
      for (Ask ask : application.asks) {
        ask.node = take_room(ask.size);
        if (!ask.required_node.empty()) ask.required_node = ask.node;
        if (!ask.node.empty()) {
          running_steps += ask_step(application.name, ask);
        } else if (claimants_left > 0) {
          --claimants_left;
          ask.may_preempt = true;
          ask.created += past_the_preemption_delay;
          claimants += ask_step(application.name, ask);
        } else {
          continue;
        }
        asks_[ask.key] = {ask, application.queue};
        owners_[ask.key] = application.name;
      }
    }
    core_.play(running_steps);
    return claimants;
  }

  std::string take_room(const Amounts& size) {
    for (Node& node : nodes_) {
      if (!fits(size, node.capacity)) continue;
      for (std::size_t type = 0; type < type_count; ++type) node.capacity[type] -= size[type];
      return node.name;
    }
    return "";
  }

  // Returns the steps that confirm the evictions.
  std::string judge(const Observation& seen) {
    for (const std::string& key : have_preempted_) {
      if (!seen.running.contains(key)) throw std::runtime_error("the victims of " + key + " were evicted in vain");
    }
    const RequestEffects effects = take_in(seen);
    const std::string broken = broken_rule(configuration_.queues, effects);
    if (!broken.empty()) throw std::runtime_error(broken);
    coverage_["victims"] += seen.evicted.size();
    if (effects.claimants.size() > 1) ++coverage_["several asks preempted at once"];

    std::string confirmations;
    for (const std::string& key : seen.evicted) {
      if (asks_.erase(key) == 0) throw std::runtime_error(key + " is evicted twice");
      confirmations += "release " + owners_.at(key) + " " + key + " type=PREEMPTED_BY_SCHEDULER\n";
    }
    return confirmations;
  }

  RequestEffects take_in(const Observation& seen) {
    RequestEffects effects;
    for (auto& [key, queued] : asks_) {
      if (!queued.ask.node.empty()) {
        effects.ran_before.push_back(queued);
      } else if (seen.running.contains(key)) {
        queued.ask.node = seen.running.at(key);
        effects.newly_placed.push_back(queued);
      }
    }
    for (const auto& [key, node] : seen.awaiting_victims) {
      have_preempted_.insert(key);
      effects.claimants.push_back(asks_.at(key));
    }
    for (const std::string& victim : seen.evicted) {
      Eviction& eviction = effects.evictions.emplace_back(Eviction{asks_.at(victim)});
      for (const auto& [key, node] : seen.awaiting_victims) {
        if (has_one_claimant() || eviction.victim.ask.node == node) eviction.claimants.push_back(asks_.at(key));
      }
    }
    return effects;
  }

  const Scenario& scenario_;
  Coverage& coverage_;
  RealCore core_;
  Configuration configuration_;
  std::vector<Node> nodes_;  // their capacity shrinks as they are filled
  std::map<std::string, AskInQueue> asks_;
  std::map<std::string, std::string> owners_;
  std::set<std::string> have_preempted_;
};

}  // namespace

std::string preemption_fault(const Scenario& scenario, Coverage& coverage) {
  return PreemptionTrial(scenario, coverage).fault();
}

}  // namespace troupe::reference
