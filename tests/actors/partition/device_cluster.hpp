#pragma once

#include <absl/strings/str_join.h>

#include "messages/devices/device_selector.hpp"
#include "messages/devices/node_devices.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {

inline ResourceType gpu_type() { return intern_resource_type("gpu").value(); }

// A cluster with one class of devices, and a shim that lists each claim's devices from its pod's placement until
// `clear_claims` finds the pod gone.
class DeviceCluster : public TypedCluster {
 public:
  // Its applications do not complete while they have no pods.
  explicit DeviceCluster(const std::string& owner = "{guaranteed: {gpu: 2}}")
      : TypedCluster({.completing_timeout = std::chrono::hours(1)}) {
    core.start_over(load_config(R"(partitions:
- name: default
  queues:
  - name: root
    submitacl: '*'
    queues:
    - {name: batch, properties: {gang.placement: whole}}
    - {name: borrower}
    - {name: owner, properties: {preemption.delay: 1s}, resources: )" +
                                owner + "}")
                        .configuration);
    send(SetDeviceClasses{
        std::make_shared<const std::vector<DeviceClass>>(1, DeviceClass{query("true"), {gpu_type()}})});
    add_application("owner", "root.owner");
    add_application("borrower", "root.borrower");
  }

  // Each letter is a device, and is its `kind`. With no node, the pool is shared.
  void add_pool(const std::string& key, const std::string& node, std::string_view kinds) {
    DevicePool pool{key};
    for (const char kind : kinds) {
      pool.devices.push_back({"d", key + "-" + std::to_string(pool.devices.size()), {{"kind", std::string(1, kind)}}});
    }
    pools_[key] = {key, node, std::make_shared<const DevicePool>(std::move(pool))};
    list_holds();
  }
  void add_host(const std::string& name, std::string_view kinds) {
    add_node(name, "memory:100");
    add_pool(name, name, kinds);
  }

  DeviceOption option(const std::string& selector, std::optional<std::size_t> count) {
    return {"r", query(selector), {gpu_type()}, count};
  }
  DeviceOption any(std::optional<std::size_t> count = 1) { return option("true", count); }
  DeviceOption of_kind(char kind, std::optional<std::size_t> count = 1) {
    return option(std::string("device.attributes['d'].kind == '") + kind + "'", count);
  }

  // Its claim has the ask's key, unless another is named.
  static Ask asking(const std::string& application, const std::string& key, const ClaimNeeds& claim,
                    const std::string& id = {}) {
    const Resources counted = least_count_of(claim);
    Traits traits{std::make_shared<const Constraints>(
        Constraints{.devices = std::make_shared<const DeviceNeeds>(DeviceNeeds{{claim}})})};
    traits.claims = std::make_shared<const DeviceClaims>(DeviceClaims{{id.empty() ? key : id}, counted});
    return {.key = key,
            .application = application,
            .shape = std::make_shared<const Resources>(amounts("memory:1") + counted),
            .traits = std::make_shared<const Traits>(std::move(traits)),
            .may_be_preempted = true,
            .may_preempt = true};
  }
  void ask(const std::string& application, const std::string& key, const DeviceOption& option) {
    put(asking(application, key, {{{option}}}));
  }
  void add_gang(const std::string& name, const std::string& queue, std::int64_t members, const DeviceOption& option) {
    add_application({.name = name,
                     .queue = queue,
                     .user = {"u"},
                     .gang_rules = std::make_shared<const GangRules>(GangRules{{members}, true})});
    Ask member = asking(name, name, {{{option}}});
    for (std::int64_t index = 0; index < members; ++index) put(with_own_claim(member, name + std::to_string(index)));
  }
  static Ask with_own_claim(Ask ask, const std::string& key) {
    auto traits = std::make_shared<Traits>(*ask.traits);
    traits->claims = std::make_shared<const DeviceClaims>(DeviceClaims{{key}, traits->claims->counted});
    ask.key = key;
    ask.traits = std::move(traits);
    return ask;
  }

  void pin(const std::string& pool, const std::string& device) {
    holds_["stranger"].push_back({"r", pool, {"stranger", device, {}, true}});
    list_holds();
  }
  void settle(Duration duration = {}) {
    run(duration);
    for (const auto& [key, pod] : pods) {
      if (pod.placed && pod.placed->traits && pod.placed->traits->picks)
        holds_[key] = pod.placed->traits->picks->devices;
    }
    std::set<std::string> given;
    for (const auto& [key, picks] : holds_) {
      for (const DevicePick& pick : picks) REQUIRE(given.insert(pick.hold.device).second);
    }
    list_holds();
    run();
  }
  void clear_claims() {
    std::erase_if(holds_, [this](const auto& each) { return !pods.contains(each.first); });
    list_holds();
    settle();
  }

  // Empty while it waits.
  std::string devices_of(const std::string& key) const {
    const AskPtr& placed = pods.at(key).placed;
    if (!placed) return {};
    return absl::StrJoin(placed->traits->picks->devices, " ",
                         [](std::string* out, const DevicePick& pick) { *out += pick.hold.device; });
  }
  std::string victims() const {
    return absl::StrJoin(released, " ", [](std::string* out, const auto& each) { *out += each.first; });
  }
  SharedReason why(const std::string& application) {
    return core.query({.partition = "default", .explain = {application}}).explanations.at(0).reasons.at(0);
  }

 private:
  DeviceQueryPtr query(const std::string& selector) {
    DeviceQueryPtr& known = queries_[selector];
    if (!known) {
      known = std::make_shared<const DeviceQuery>(
          DeviceQuery{queries_.size(), {std::make_shared<const DeviceSelector>(selector)}});
    }
    return known;
  }
  void list_holds() {
    for (auto [key, input] : pools_) {
      auto listed = std::make_shared<std::vector<DeviceHold>>();
      for (const auto& [pod, picks] : holds_) {
        for (const DevicePick& pick : picks) {
          if (pick.pool == key) listed->push_back(pick.hold);
        }
      }
      input.holds = std::move(listed);
      send(std::move(input));
    }
  }

  std::map<std::string, DeviceQueryPtr> queries_;
  std::map<std::string, PutDevicePool> pools_;
  std::map<std::string, std::vector<DevicePick>> holds_;  // by pod
};

}  // namespace troupe
