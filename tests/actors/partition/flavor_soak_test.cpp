// Seeded random clusters with flavors, for what the fault simulation cannot send: labels that change, selectors, and
// gangs with GangRules.
#include "tests/actors/partition/flavored_cluster.hpp"
#include "tests/simulation/dice.hpp"

namespace troupe {
namespace {

class FlavorSoak : FlavoredCluster {
 public:
  explicit FlavorSoak(std::uint64_t seed) : FlavoredCluster({}, seed), dice_(seed) {
    std::string queues = "{name: idle, resources: {max: {gpu@spot: 0}}}";
    for (int number = 0; number < teams; ++number) queues += ", " + random_queue(team(number));
    configure(queues);
    for (const char* name : {"n1", "n2", "n3", "n4"}) add_node(name, "gpu:4,pods:99", random_traits());
    before_placing = [this](const Ask& ask, const std::string& node) { check_placement(ask, node); };
  }

  // Returns how many pods were evicted.
  std::size_t play() {
    for (int step = 0; step < 25; ++step) {
      act();
      if (dice_.percent(50)) bring_victims_back();
      run(std::chrono::milliseconds(dice_.between(1, 1500)));
    }
    int rounds = 0;
    for (settle(); !released.empty(); settle()) {
      REQUIRE_MESSAGE(++rounds < 20, "the evictions do not stop");
      bring_victims_back();
    }
    run(std::chrono::seconds(70));  // vacancies end
    for (settle(); !released.empty() && ++rounds < 40; settle()) bring_victims_back();
    check_usage();
    check_progress();
    return evicted_;
  }

 private:
  using Account = std::pair<std::string, std::string>;  // a team, and a flavor or nothing

  static constexpr int teams = 3;
  static constexpr const char* borrower = "team0";  // it has no guarantee
  static constexpr std::array flavors{"h100", "a100", "spot"};

  static std::string team(int number) { return fmt::format("team{}", number); }
  static std::string team_of(const Ask& ask) { return ask.application.substr(0, ask.application.find('-')); }

  std::string random_queue(const std::string& name) {
    std::string max = "pods: 99";
    std::string guaranteed;
    if (name != borrower && dice_.percent(40))
      guaranteed = fmt::format("gpu: {}, ", guaranteed_[{name, ""}] = dice_.between(2, 6));
    for (const char* flavor : flavors) {
      const int most = dice_.between(0, 6);
      if (dice_.percent(40)) max += fmt::format(", gpu@{}: {}", flavor, max_[{name, flavor}] = most);
      if (name != borrower && dice_.percent(45))
        guaranteed += fmt::format("gpu@{}: {}, ", flavor, guaranteed_[{name, flavor}] = dice_.between(0, most));
    }
    return fmt::format("{{name: {}, resources: {{max: {{{}}}, guaranteed: {{{}}}}}}}", name, max, guaranteed);
  }

  NodeTraits random_traits() {
    const std::string model = dice_.one_of({"h100", "h100", "a100", "a100", "t4"});
    return of_model(model, dice_.percent(30));
  }

  void act() {
    if (dice_.percent(10)) {
      const std::string node = fmt::format("n{}", dice_.between(1, 4));
      relabel(node, random_traits());
    } else if (dice_.percent(30) && !pods.empty()) {
      const std::string key = std::next(pods.begin(), dice_.between(0, static_cast<int>(pods.size()) - 1))->first;
      released.erase(key);
      replace(key, Termination::StoppedByShim, dice_.percent(50));
    } else {
      submit();
    }
  }

  void submit() {
    const std::string queue = team(dice_.between(0, teams - 1));
    const std::string name = fmt::format("{}-{}", queue, ++made_);
    const int count = dice_.between(1, 4);
    if (dice_.percent(40)) {
      add_gang(name, "root." + queue, count);
      gangs_.insert(name);
    } else {
      add_application(name, "root." + queue);
    }
    const std::string model = dice_.one_of({"", "", "h100", "a100"});
    const int gpus = dice_.between(1, 2);
    for (int number = 0; number < count; ++number) put(pod(name, fmt::format("k{}", ++made_), gpus, model));
  }

  void replace(const std::string& key, Termination type, bool comes_back) {
    Ask again = pods.at(key).ask;
    release(key, type);
    again.key = fmt::format("k{}", ++made_);
    if (comes_back) put(again);
  }

  void bring_victims_back() {
    evicted_ += released.size();
    for (const auto& [key, type] : std::exchange(released, {})) replace(key, type, true);
  }

  bool has_flavor(const std::string& node, const std::string& flavor) const {
    if (flavor.empty()) return true;
    const Tags& labels = nodes.at(node)->labels;
    return flavor == "spot" ? find_label(labels, "spot") != nullptr : *find_label(labels, "model") == flavor;
  }

  Amount used(const std::string& queue, const std::string& flavor) const {
    Amount total = 0;
    for (const auto& [key, each] : pods) {
      if (!each.node.empty() && team_of(each.ask) == queue && has_flavor(each.node, flavor)) total += gpus_of(each.ask);
    }
    return total;
  }

  static Amount gpus_of(const Ask& ask) { return ask.size()[intern_resource_type("gpu").value()]; }

  // A gang's replacement may keep what its lost member had, although a new label has taken its queue past the maximum.
  void check_placement(const Ask& ask, const std::string& node) {
    for (const auto& [account, most] : max_) {
      const auto& [queue, flavor] = account;
      const Amount before = used(queue, flavor);
      if (queue != team_of(ask) || !has_flavor(node, flavor) || relabelled_past_.contains(account)) continue;
      CHECK_MESSAGE(before + gpus_of(ask) <= most, ask.key, " passes the maximum of ", queue, " on ", flavor);
    }
  }

  void relabel(const std::string& node, NodeTraits traits) {
    FlavoredCluster::relabel(node, std::move(traits));
    for (const auto& [account, most] : max_) {
      if (used(account.first, account.second) > most) relabelled_past_.insert(account);
    }
  }

  void check_usage() {
    run(std::chrono::seconds(70));
    for (int number = 0; number < teams; ++number) {
      for (const std::string flavor : flavors)
        CHECK(usage("root." + team(number), "gpu@" + flavor) == used(team(number), flavor));
    }
  }

  bool fits(const std::map<Account, int>& quotas, const Ask& ask, const std::string& node) const {
    return std::ranges::all_of(quotas, [&](const auto& each) {
      const auto& [queue, flavor] = each.first;
      return queue != team_of(ask) || !has_flavor(node, flavor) || used(queue, flavor) + gpus_of(ask) <= each.second;
    });
  }

  bool is_guaranteed(const Ask& ask, const std::string& node) const {
    const auto applies = [&](const auto& each) {
      return each.first.first == team_of(ask) && has_flavor(node, each.first.second);
    };
    return std::ranges::any_of(guaranteed_, applies) && fits(guaranteed_, ask, node);
  }

  // What is free on the node, and what the borrower's single pods hold there.
  Amount winnable_on(const std::string& node) const {
    Amount gpus = 4;
    for (const auto& [key, each] : pods) {
      if (each.node == node && (team_of(each.ask) != borrower || gangs_.contains(each.ask.application)))
        gpus -= gpus_of(each.ask);
    }
    return gpus;
  }

  // No single pod waits that could win a node within its guarantee. Quota may be held for a gang of its own team.
  void check_progress() const {
    std::set<std::string> with_waiting_gang;
    for (const auto& [key, each] : pods) {
      if (each.node.empty() && gangs_.contains(each.ask.application)) with_waiting_gang.insert(team_of(each.ask));
    }
    for (const auto& [key, each] : pods) {
      const Ask& ask = each.ask;
      if (!each.node.empty() || with_waiting_gang.contains(team_of(ask))) continue;
      for (const auto& [node, traits] : nodes) {
        const bool may_use = !first_unmet(ask.traits->constraints->node, *traits, node) && fits(max_, ask, node);
        if (may_use && is_guaranteed(ask, node) && winnable_on(node) >= gpus_of(ask) && has_borrower_on(node))
          FAIL(ask.key, " of ", ask.application, " does not win ", node);
      }
    }
  }

  bool has_borrower_on(const std::string& node) const {
    return std::ranges::any_of(pods, [&](const auto& each) {
      const Pod& pod = each.second;
      return pod.node == node && team_of(pod.ask) == borrower && !gangs_.contains(pod.ask.application);
    });
  }

  simulation::Dice dice_;
  std::map<Account, int> max_;
  std::map<Account, int> guaranteed_;
  std::set<Account> relabelled_past_;
  std::set<std::string> gangs_;
  int made_ = 0;
  std::size_t evicted_ = 0;
};

TEST_CASE(
    "flavors: on random clusters no maximum is passed, usage adds up, guarantees are won back, and evictions stop") {
  std::size_t evicted = 0;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    CAPTURE(seed);
    evicted += FlavorSoak(seed).play();
  }
  CHECK(evicted > 200);
}

}  // namespace
}  // namespace troupe
