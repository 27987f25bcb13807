#include "actors/planner/model/devices/device_picker.hpp"

#include <algorithm>

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include "messages/devices/device_share.hpp"

namespace troupe {
namespace {

bool covers(const AttributeRule& rule, const DeviceOption& option) {
  const std::string_view request = std::string_view(option.name).substr(0, option.name.find('/'));
  return rule.requests.empty() || std::ranges::any_of(rule.requests, [&](const std::string& each) {
           return each == option.name || each == request;
         });
}

bool are_same_values(const AttributeValue* left, const AttributeValue* right) {
  return left == nullptr || right == nullptr ? left == right : *left == *right;
}

// NOLINTBEGIN(misc-no-recursion): the depth is bounded by the number of requests and devices that claims may have
class DeviceSearch {
 public:
  DeviceSearch(const PickingTerms& terms, std::span<PoolStock> stock) : terms_(terms), stock_(stock) {}

  Picking run() {
    if (!solve({0, 0})) return {.error = std::move(error_)};
    DevicePicks picks{.counted = std::move(counted_), .later_options = later_options_};
    if (!terms_.names_devices) return {std::move(picks)};
    for (const Choice& each : chosen_) {
      picks.devices.push_back({each.option->name,
                               each.spot.stock->pool->pool().key,
                               {*terms_.claims[each.claim].id, each.spot.device().name, each.share},
                               each.option->admin_access});
    }
    return {std::move(picks)};
  }

 private:
  struct Position {
    std::size_t claim = 0;
    std::size_t request = 0;
  };
  struct Spot {
    PoolStock* stock = nullptr;
    std::size_t place = 0;
    const PoolMatch* match = nullptr;

    const Device& device() const { return stock->pool->pool().devices[place]; }
    bool fails() const { return match->verdicts[place] == DeviceVerdict::Error; }
    bool is(const Spot& other) const { return stock == other.stock && place == other.place; }
  };
  struct Choice {
    std::size_t claim = 0;
    const DeviceOption* option = nullptr;
    Spot spot;
    PoolUse::Share share;
  };
  using Spots = absl::InlinedVector<Spot, 16>;

  bool stopped() const { return error_ != nullptr || tries_ > max_device_tries; }

  // Meets this request and all later ones.
  bool solve(Position at) {
    if (at.claim == terms_.claims.size()) return true;
    const std::vector<DeviceRequest>& requests = terms_.claims[at.claim].needs->requests;
    if (at.request == requests.size()) return solve({at.claim + 1, 0});
    const DeviceRequest& options = requests[at.request];
    for (std::size_t index = 0; index < options.size() && !stopped(); ++index) {
      ++tries_;
      if (!solve_with(at, options[index])) continue;
      later_options_ += index;
      return true;
    }
    return false;
  }

  bool solve_with(Position at, const DeviceOption& option) {
    if (option.unless_advertised &&
        (terms_.advertised == nullptr || (*terms_.advertised)[*option.unless_advertised] > 0)) {
      return counting({{*option.unless_advertised, option.count.value_or(1)}},
                      [&] { return solve({at.claim, at.request + 1}); });
    }
    const Spots spots = spots_for(option);
    const std::size_t wanted = option.count.value_or(spots.size());
    const auto in_claim = static_cast<std::size_t>(std::ranges::count(chosen_, at.claim, &Choice::claim));
    if (stopped() || wanted == 0 || in_claim + wanted > max_devices_per_claim) return false;
    Resources count;
    for (const ResourceType type : option.types) {
      if (!option.admin_access) count.set(type, wanted);
    }
    return counting(count, [&] { return take(at, option, spots, wanted); });
  }

  template <class Rest>
  bool counting(const Resources& count, const Rest& rest) {
    counted_ += count;
    if (counted_.within(terms_.limit) && rest()) return true;
    counted_ -= count;
    return false;
  }

  // The devices that the option would try. One that wants all must have even those that are taken.
  Spots spots_for(const DeviceOption& option) {
    Spots spots;
    for (PoolStock& stock : stock_) {
      const DevicePool& pool = stock.pool->pool();
      if (!option.count && !pool.whole) {
        error_ = std::make_shared<const std::string>(
            fmt::format("it asks for all devices, but the pool {} is incomplete or invalid", pool.key));
      }
      const PoolMatch* match = pool.usable ? stock.pool->matched->match_of(*option.query) : nullptr;
      for (std::size_t place = 0; match != nullptr && place < pool.devices.size(); ++place) {
        const Spot spot{&stock, place, match};
        if (match->verdicts[place] == DeviceVerdict::No || !stock.pool->reaches(place)) continue;
        if (option.count && !option.admin_access && stock.use.is_taken(place)) continue;
        if (spot.fails() && !option.count) error_ = match->error;
        if (spot.fails() || has_capacity(spot.device(), option.capacity)) spots.push_back(spot);
      }
    }
    return spots;
  }

  // Takes `wanted` more of the spots, in their order, and then meets the later requests.
  bool take(Position at, const DeviceOption& option, std::span<const Spot> spots, std::size_t wanted) {
    if (wanted == 0) return solve({at.claim, at.request + 1});
    Spots failed;
    for (std::size_t next = 0; next < spots.size() && !stopped(); ++next) {
      const Spot& spot = spots[next];
      ++tries_;
      if (spot.fails()) error_ = spot.match->error;
      if (spot.fails() || spots.size() - next < wanted) continue;
      if (std::ranges::any_of(failed, [&](const Spot& other) { return are_alike(spot, other); })) continue;
      if (!choose({at.claim, &option, spot})) continue;
      if (take(at, option, spots.subspan(next + 1), wanted - 1)) return true;
      if (!option.admin_access) spot.stock->use.remove(spot.place, chosen_.back().share);
      chosen_.pop_back();
      failed.push_back(spot);
    }
    return false;
  }

  // Returns false, and changes nothing, if the device will not do beside those that are chosen.
  bool choose(Choice choice) {
    const DeviceOption& option = *choice.option;
    const Device& device = choice.spot.device();
    if (!std::ranges::all_of(device.taints, [&](const Taint& each) { return tolerates(option.tolerations, each); }))
      return false;
    if (device.shareable) choice.share = share_of(device, option.capacity);
    if (device.shareable && !choice.share) return false;
    const auto is_repeated = [&](const Choice& each) {
      // As in Kubernetes, admin access keeps the pod's own later claims off the device.
      return (each.claim == choice.claim || !option.admin_access) && each.spot.is(choice.spot);
    };
    if (!device.shareable && std::ranges::any_of(chosen_, is_repeated)) return false;
    PoolUse& use = choice.spot.stock->use;
    if (!option.admin_access && !use.has_room_for(choice.spot.place, choice.share)) return false;
    if (!std::ranges::all_of(terms_.claims[choice.claim].needs->rules,
                             [&](const AttributeRule& rule) { return obeys(choice, rule); }))
      return false;
    if (!option.admin_access) use.add(choice.spot.place, choice.share);
    chosen_.push_back(std::move(choice));
    return true;
  }

  bool obeys(const Choice& choice, const AttributeRule& rule) const {
    if (!covers(rule, *choice.option)) return true;
    const AttributeValue* value = choice.spot.device().attribute(rule.attribute);
    return value != nullptr && std::ranges::all_of(chosen_, [&](const Choice& other) {
             return other.claim != choice.claim || !covers(rule, *other.option) ||
                    are_same_values(value, other.spot.device().attribute(rule.attribute)) != rule.distinct;
           });
  }

  // Whether no request can tell the two apart, so that where one has led nowhere, the other need not be tried.
  bool are_alike(const Spot& left, const Spot& right) const {
    const Device& one = left.device();
    const Device& other = right.device();
    if (left.stock != right.stock || one.shareable || other.shareable || one.counters != other.counters ||
        one.taints != other.taints || left.stock->use.is_taken(left.place) != left.stock->use.is_taken(right.place) ||
        std::ranges::any_of(chosen_, [&](const Choice& each) { return each.spot.is(left) || each.spot.is(right); }))
      return false;
    const auto treats_alike = [&](const DeviceOption& option) {
      const PoolMatch* match = left.stock->pool->matched->match_of(*option.query);
      return match == nullptr || (match->verdicts[left.place] == match->verdicts[right.place] &&
                                  has_capacity(one, option.capacity) == has_capacity(other, option.capacity));
    };
    return std::ranges::all_of(terms_.claims, [&](const WantedClaim& claim) {
      return std::ranges::all_of(claim.needs->requests,
                                 [&](const DeviceRequest& each) { return std::ranges::all_of(each, treats_alike); }) &&
             std::ranges::all_of(claim.needs->rules, [&](const AttributeRule& rule) {
               return are_same_values(one.attribute(rule.attribute), other.attribute(rule.attribute));
             });
    });
  }

  const PickingTerms& terms_;
  std::span<PoolStock> stock_;
  absl::InlinedVector<Choice, 8> chosen_;
  Resources counted_;
  std::size_t later_options_ = 0;
  std::size_t tries_ = 0;
  std::shared_ptr<const std::string> error_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Picking pick_devices(const PickingTerms& terms, std::span<PoolStock> stock) { return DeviceSearch(terms, stock).run(); }

}  // namespace troupe
