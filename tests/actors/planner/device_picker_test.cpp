#include "actors/planner/model/devices/device_picker.hpp"

#include <bit>
#include <random>

#include <doctest/doctest.h>

#include "messages/devices/device_share.hpp"

namespace troupe {
namespace {

// One pool, in which each query matches the devices whose bits are set in its ID.
class PickerBench {
 public:
  explicit PickerBench(std::size_t devices) {
    for (std::size_t place = 0; place < devices; ++place) pool.devices.push_back({"d", std::to_string(place)});
  }

  DeviceOption option(std::uint64_t devices, std::optional<std::size_t> count, std::string name = "r") {
    PoolMatch& match = matches_[devices] = {};
    for (std::size_t place = 0; place < pool.devices.size(); ++place)
      match.verdicts.push_back(((devices >> place) & 1U) != 0 ? DeviceVerdict::Yes : DeviceVerdict::No);
    return {std::move(name), std::make_shared<const DeviceQuery>(DeviceQuery{devices}), {}, count};
  }

  std::optional<DevicePicks> pick(const ClaimNeeds& claim) const {
    const NodePool reached{
        std::make_shared<const MatchedPool>(MatchedPool(std::make_shared<const DevicePool>(pool)), matches_)};
    PoolStock stock{&reached, PoolUse(*reached.matched)};
    for (const DeviceHold& hold : holds) stock.use.add(hold);
    const std::string id = "claim";
    const WantedClaim wanted{&claim, &id};
    return pick_devices({.claims = {&wanted, 1}, .names_devices = true}, {&stock, 1}).picks;
  }
  // `-` if there is no solution.
  std::string names(const ClaimNeeds& claim) const {
    const std::optional<DevicePicks> picks = pick(claim);
    if (!picks) return "-";
    std::string text;
    for (const DevicePick& each : picks->devices) text += each.hold.device;
    return text;
  }

  DevicePool pool{"pool"};
  std::vector<DeviceHold> holds;

 private:
  MatchedPool::Matches matches_;
};

// Tries every set of devices for every request.
bool has_solution(std::span<const DeviceRequest> requests, unsigned free, unsigned chosen,  // NOLINT(misc-no-recursion)
                  const std::function<bool(unsigned)>& will_do) {
  if (requests.empty()) return will_do(chosen);
  for (const DeviceOption& option : requests.front()) {
    const auto matching = static_cast<unsigned>(option.query->id);
    for (unsigned set = matching; set > 0; set = (set - 1) & matching) {
      const bool is_wanted = option.count ? std::cmp_equal(std::popcount(set), *option.count) : set == matching;
      if (is_wanted && (set & ~free) == 0 && has_solution(requests.subspan(1), free & ~set, chosen | set, will_do))
        return true;
    }
  }
  return false;
}

}  // namespace

// Each number is a set of devices. The pool's counter allows two of the costly ones.
void mark_devices(PickerBench& bench, unsigned odd, unsigned costly, unsigned held) {
  bench.pool.counters["c"] = 2;
  for (unsigned place = 0; place < bench.pool.devices.size(); ++place) {
    bench.pool.devices[place].attributes["side"] = std::int64_t{(odd >> place) & 1U};
    if (((costly >> place) & 1U) != 0) bench.pool.devices[place].counters["c"] = 1;
    if (((held >> place) & 1U) != 0) bench.holds.push_back({"other", std::to_string(place)});
  }
}

TEST_CASE("the device picker finds a solution exactly when trying every set does") {
  constexpr unsigned devices = 7;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
  const auto below = [&](unsigned bound) { return static_cast<unsigned>(random() % bound); };
  int solved = 0;
  for (int round = 0; round < 2000; ++round) {
    PickerBench bench(devices);
    const unsigned odd = below(1U << devices);
    const unsigned costly = below(2) * below(1U << devices);
    const unsigned may_be_held = below(1U << devices) & ~costly;
    const unsigned held = below(1U << devices) & may_be_held;
    mark_devices(bench, odd, costly, held);
    ClaimNeeds claim{std::vector<DeviceRequest>(1 + below(3))};
    for (DeviceRequest& request : claim.requests) {
      for (unsigned options = 1 + below(2); options > 0; --options)
        request.push_back(
            bench.option(1 + below((1U << devices) - 1), below(8) == 0 ? std::nullopt : std::optional(1 + below(2))));
    }
    const unsigned rule = below(4);
    if (rule < 2) claim.rules.push_back({{}, "d/side", rule == 1});
    const auto will_do = [&](unsigned set) {
      const int odds = std::popcount(set & odd);
      const int evens = std::popcount(set & ~odd);
      return std::popcount(set & costly) <= 2 && (rule != 0 || odds == 0 || evens == 0) &&
             (rule != 1 || (odds <= 1 && evens <= 1));
    };
    const std::optional<DevicePicks> picks = bench.pick(claim);
    CAPTURE(round);
    REQUIRE(picks.has_value() == has_solution(claim.requests, ~held, 0, will_do));
    if (!picks) continue;
    ++solved;
    unsigned set = 0;
    for (const DevicePick& pick : picks->devices) set |= 1U << static_cast<unsigned>(std::stoi(pick.hold.device));
    REQUIRE((will_do(set) && (set & held) == 0 && std::cmp_equal(std::popcount(set), picks->devices.size())));
  }
  CHECK(solved > 500);
}

TEST_CASE("the device picker takes the first option that allows a full solution") {
  PickerBench bench(3);
  const ClaimNeeds claim{
      {{bench.option(0b001, 1, "r/first"), bench.option(0b110, 1, "r/second")}, {bench.option(0b001, 1)}}};
  const DevicePicks picks = bench.pick(claim).value();
  CHECK(picks.devices.front().option == "r/second");
  CHECK(picks.later_options == 1);
}

TEST_CASE("the device picker does not try equal devices in turn, so it solves what would take too many tries") {
  PickerBench bench(32);
  const ClaimNeeds claim{{{bench.option(0xffff'ffff, 16)}, {bench.option(0xffff, 16)}}};
  CHECK(bench.pick(claim).value().devices.front().hold.device == "16");
}

TEST_CASE("a claim gets no more than 32 devices") {
  PickerBench bench(33);
  CHECK(bench.names({{{bench.option(0x1'ffff'ffff, std::nullopt)}}}) == "-");
}

TEST_CASE("admin access takes held devices, and a taint needs a toleration") {
  PickerBench bench(2);
  bench.holds.push_back({"other", "0"});
  bench.pool.devices[1].taints.push_back({"broken", "", "NoSchedule"});
  DeviceOption option = bench.option(0b11, 1);
  CHECK(bench.names({{{option}}}) == "-");
  option.tolerations.push_back({.key = "broken"});
  CHECK(bench.names({{{option}}}) == "1");
  option.admin_access = true;
  CHECK(bench.names({{{option}}}) == "0");
}

TEST_CASE("a shareable device gives shares while they fit, rounded up by its policy") {
  PickerBench bench(1);
  Device& device = bench.pool.devices[0];
  device.shareable = true;
  device.capacity["speed"] = {.amount = 10, .by_default = 2, .min = 2, .max = 8, .step = 3};
  bench.holds.push_back({"other", "0", NamedAmounts{{"speed", 5}}});
  DeviceOption option = bench.option(1, 1);
  CHECK(bench.names({{{option}, {option}}}) == "00");
  CHECK(bench.names({{{option}, {option}, {option}}}) == "-");
  option.capacity["speed"] = 3;
  CHECK((bench.pick({{{option}}}).value().devices.front().hold.share == NamedAmounts{{"speed", 5}}));
  option.capacity["speed"] = 6;
  CHECK(bench.names({{{option}}}) == "-");
  CHECK_FALSE(share_of(device, {{"speed", 9}}).has_value());
  CHECK(most_shares_of(device) == 5);
}

}  // namespace troupe
