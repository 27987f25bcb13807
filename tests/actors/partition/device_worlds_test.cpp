#include <random>

#include "tests/actors/partition/device_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// A random cluster with devices of two kinds, in which every victim comes straight back.
class DeviceWorld {
 public:
  static constexpr int guarantee = 4;

  explicit DeviceWorld(unsigned seed) : random_(seed), cluster_("{guaranteed: {gpu: 4}}") {
    for (int node = 0; node < 3; ++node) {
      const std::string name = "n" + std::to_string(node);
      cluster_.add_host(name, kinds_[name] = some_kinds(1 + below(4)));
    }
    if (below(3) == 0) cluster_.add_pool("fabric", "", kinds_["fabric"] = some_kinds(2));
  }

  void step() {
    const unsigned choice = below(8);
    const Wish wish{below(3) == 0 ? '*' : some_kinds(1)[0], 1 + below(2)};
    const std::string key = "p" + std::to_string(++keys_);
    if (choice < 5) {
      add(choice < 3 ? "borrower" : "owner", key, wish);
    } else if (choice == 5) {
      cluster_.add_gang("g" + key + "-", "root.batch", 2, option_for(wish));
    } else if (!cluster_.pods.empty()) {
      end(Ask(std::next(cluster_.pods.begin(), below(cluster_.pods.size()))->second.ask));
    }
    cluster_.settle(below(2) * 2s);
    if (below(2) == 0) bring_victims_back();
    if (below(2) == 0) cluster_.clear_claims();
  }

  // Returns whether evictions have stopped.
  bool come_to_rest() {
    for (int round = 0, quiet = 0; round < 20; ++round) {
      cluster_.clear_claims();
      cluster_.settle(20s);
      quiet = cluster_.released.empty() ? quiet + 1 : 0;
      if (quiet == 2) return true;
      bring_victims_back();
    }
    return false;
  }

  // A waiting pod of the owner that fits its guarantee, and lacks its devices on a node only for the other queues'
  // pods. Free devices may be reserved for an older pod of its own queue.
  std::string pod_denied_its_guarantee() const {
    std::set<std::string> kept;
    std::set<std::string> held;
    for (const auto& [key, pod] : cluster_.pods) {
      if (!pod.placed) continue;
      for (const DevicePick& pick : pod.placed->traits->picks->devices) {
        held.insert(pick.hold.device);
        if (pod.ask.application == "owner") kept.insert(pick.hold.device);
      }
    }
    for (const auto& [key, pod] : cluster_.pods) {
      if (pod.ask.application != "owner" || pod.placed || kept.size() + wishes_.at(key).count > guarantee) continue;
      for (const auto& [node, traits] : cluster_.nodes) {
        const Wish& wish = wishes_.at(key);
        const auto fits_beside = [&, &node = node](const std::set<std::string>& taken) {
          return matching(node, wish, taken) + matching("fabric", wish, taken) >= wish.count;
        };
        if (fits_beside(kept) && !fits_beside(held)) return key;
      }
    }
    return {};
  }

  bool are_gangs_whole() const {
    std::map<std::string, int> running;
    for (const auto& [key, pod] : cluster_.pods) {
      if (key.starts_with('g') && pod.placed) ++running[pod.ask.application];
    }
    return std::ranges::all_of(running, [](const auto& each) { return each.second == 2; });
  }

  int evictions = 0;

 private:
  struct Wish {
    char kind = '*';
    std::size_t count = 1;
  };

  unsigned below(std::size_t bound) { return static_cast<unsigned>(random_() % bound); }
  std::string some_kinds(unsigned count) {
    std::string kinds;
    while (kinds.size() < count) kinds += below(2) == 0 ? 'a' : 'b';
    return kinds;
  }
  DeviceOption option_for(const Wish& wish) {
    return wish.kind == '*' ? cluster_.any(wish.count) : cluster_.of_kind(wish.kind, wish.count);
  }
  void add(const std::string& application, const std::string& key, const Wish& wish) {
    wishes_[key] = wish;
    cluster_.ask(application, key, option_for(wish));
  }
  // A gang ends as a whole.
  void end(const Ask& ask) {
    for (const auto& [key, pod] : std::map(cluster_.pods)) {
      if (key != ask.key && (!key.starts_with('g') || pod.ask.application != ask.application)) continue;
      cluster_.release(key);
      cluster_.released.erase(key);
    }
  }
  void bring_victims_back() {
    for (const auto& [key, type] : std::exchange(cluster_.released, {})) {
      const Ask ask = cluster_.pods.at(key).ask;
      cluster_.release(key, type);
      cluster_.put(DeviceCluster::with_own_claim(ask, key + "+"));
      ++evictions;
    }
  }
  std::size_t matching(const std::string& pool, const Wish& wish, const std::set<std::string>& kept) const {
    const auto kinds = kinds_.find(pool);
    std::size_t count = 0;
    for (std::size_t place = 0; kinds != kinds_.end() && place < kinds->second.size(); ++place) {
      const bool matches = wish.kind == '*' || wish.kind == kinds->second[place];
      if (matches && !kept.contains(pool + "-" + std::to_string(place))) ++count;
    }
    return count;
  }

  std::mt19937 random_;
  DeviceCluster cluster_;
  std::map<std::string, std::string> kinds_;  // by pool
  std::map<std::string, Wish> wishes_;
  int keys_ = 0;
};

}  // namespace

TEST_CASE("devices: in random worlds none is given twice, gangs are whole, guarantees come back and evictions stop") {
  int evictions = 0;
  for (unsigned seed = 1; seed <= 60; ++seed) {
    CAPTURE(seed);
    DeviceWorld world(seed);
    for (int step = 0; step < 20; ++step) world.step();
    CHECK(world.come_to_rest());
    CHECK(world.pod_denied_its_guarantee() == "");
    CHECK(world.are_gangs_whole());
    evictions += world.evictions;
  }
  CHECK(evictions > 20);
}

}  // namespace troupe
