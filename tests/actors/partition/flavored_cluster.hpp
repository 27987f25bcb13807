#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "runtime/health/audit.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {

// A cluster whose nodes have the flavor that their label `model` names, and `spot` if they have that label.
struct FlavoredCluster : TypedCluster {
  static constexpr const char* usual_flavors =
      "{name: h100, nodeSelector: {model: h100}}, {name: a100, nodeSelector: {model: a100}}, "
      "{name: spot, nodeSelector: {spot: 'yes'}}";

  using TypedCluster::TypedCluster;

  void configure(const std::string& queues, const std::string& flavors = usual_flavors) {
    const LoadedConfig loaded = load_config(
        fmt::format("partitions: [{{flavors: [{}], preemption: {{quotapreemptionenabled: true}}, queues: [{{name: "
                    "root, submitacl: '*', properties: {{preemption.delay: 1s}}, queues: [{}]}}]}}]",
                    flavors, queues),
        Platform::Grpc);
    REQUIRE_MESSAGE(loaded.configuration != nullptr, describe(loaded.errors));
    core.reconfigure(loaded.configuration);
  }
  static NodeTraits of_model(const std::string& model, bool spot = false) {
    NodeTraits traits{.labels = {{"model", model}}};
    if (spot) traits.labels.emplace_back("spot", "yes");
    return traits;
  }
  void add_gpus(const std::string& name, const std::string& model, int gpus, bool spot = false) {
    add_node(name, fmt::format("gpu:{},pods:99", gpus), of_model(model, spot));
  }
  void add_gang(const std::string& name, const std::string& queue, int minimum) {
    add_application({.name = name,
                     .queue = queue,
                     .user = {"u"},
                     .gang_rules = std::make_shared<const GangRules>(GangRules{{minimum}, true})});
  }
  // With no model, it may use any node.
  Ask pod(const std::string& application, const std::string& key, int gpus = 1, const std::string& model = {}) {
    TraitsPtr& traits = traits_[model];
    if (!traits) {
      Constraints constraints;
      if (!model.empty()) constraints.node.choices = {{.any_of = {{{"model", Requirement::Test::In, {model}}}}}};
      traits = std::make_shared<const Traits>(Traits{std::make_shared<const Constraints>(std::move(constraints))});
    }
    return {.key = key,
            .application = application,
            .shape = shape_of(gpus == 0 ? "pods:1" : fmt::format("gpu:{},pods:1", gpus)),
            .traits = traits,
            .may_be_preempted = true,
            .may_preempt = true};
  }
  // Pods of one GPU, whose keys are the application's name and a number from 1.
  void put_many(const std::string& application, int count, const std::string& model = {},
                const std::string& node = {}) {
    for (int made = 0; made < count; ++made)
      put(pod(application, fmt::format("{}{}", application, ++numbers_[application]), 1, model), node);
  }
  void settle() {
    run(std::chrono::seconds(5));
    for (const Finding& finding : audit(core.query(audit_query("default")))) FAIL(finding.text);
  }
  // Confirms releases until no more come, and returns how many there were.
  std::size_t settle_evictions() {
    std::size_t count = 0;
    for (settle(); !released.empty(); settle()) {
      count += released.size();
      confirm_releases();
    }
    return count;
  }
  // With no node, those that wait.
  auto count_on(const std::string& node, const std::string& application) const {
    return std::ranges::count_if(
        pods, [&](const auto& each) { return each.second.node == node && each.second.ask.application == application; });
  }
  Amount usage(const std::string& queue, const std::string& type) {
    for (const QueueOfferPtr& offer : core.query({.partition = "default", .queues = true}).queues) {
      if (offer->settings->path == queue) return offer->resources.allocated[intern_resource_type(type).value()];
    }
    return 0;
  }
  SharedReason why(const std::string& application) {
    return core.query({.partition = "default", .explain = {application}, .in_depth = true})
        .explanations.at(0)
        .reasons.at(0);
  }

 private:
  std::map<std::string, TraitsPtr> traits_;
  std::map<std::string, int> numbers_;
};

}  // namespace troupe
