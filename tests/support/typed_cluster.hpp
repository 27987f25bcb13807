#pragma once

#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "runtime/config/load.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "runtime/wording/sentences.hpp"
#include "tests/support/asks.hpp"

namespace troupe {

// A core that is given typed inputs, and the picture that its shim would have.
class TypedCluster : private NoticeSink {
 public:
  struct Pod {
    Ask ask;
    std::string node;  // empty while it waits
    AskPtr placed;     // the form in which the core placed it
  };

  explicit TypedCluster(const SchedulerOptions& options = {}, std::uint64_t seed = 1) : core(options, *this, seed) {
    core.start_over(load_config(R"(partitions:
- name: default
  queues:
  - name: root
    submitacl: '*'
    queues:
    - {name: owner, resources: {guaranteed: {memory: 100}}, properties: {preemption.delay: 1s}}
    - {name: batch, properties: {gang.placement: whole, backfill: enabled}}
    - {name: borrower})")
                        .configuration);
  }

  void add_node(const std::string& name, std::string_view room, NodeTraits traits = {}) {
    nodes[name] = std::make_shared<const NodeTraits>(std::move(traits));
    inputs_.emplace_back(AddNode{name, {}, shape_of(room), false, nodes[name]});
  }
  void relabel(const std::string& name, NodeTraits traits) {
    nodes[name] = std::make_shared<const NodeTraits>(std::move(traits));
    inputs_.emplace_back(RelabelNode{name, nodes[name]});
  }
  void remove_node(const std::string& name) {
    nodes.erase(name);
    std::erase_if(pods, [&](const auto& entry) { return entry.second.node == name; });
    inputs_.emplace_back(RemoveNode{name});
  }
  void add_application(const std::string& name, const std::string& queue, std::string_view gang = "-") {
    add_application({.name = name, .queue = queue, .user = {"u"}, .gang = amounts(gang)});
  }
  void add_application(ApplicationSpec spec) {
    inputs_.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
  }
  void put(const Ask& ask, const std::string& node = {}) {
    pods[ask.key] = {ask, node};
    inputs_.emplace_back(PutAllocation{std::make_shared<Ask>(ask), node});
  }
  void release(const std::string& key, Termination type = Termination::StoppedByShim) {
    inputs_.emplace_back(ReleaseAllocation{pods.at(key).ask.application, key, type});
    pods.erase(key);
  }
  void send(Input input) { inputs_.push_back(std::move(input)); }
  void confirm_releases() {
    for (const auto& [key, type] : std::exchange(released, {})) release(key, type);
  }
  // Sends what was gathered as one request.
  void run(Duration duration = {}) {
    core.submit({"default", std::exchange(inputs_, {})});
    core.run();
    core.advance(duration);
    if (!failure_.empty()) throw std::runtime_error(failure_);
  }

  std::map<std::string, NodeTraitsPtr> nodes;
  std::map<std::string, Pod> pods;
  std::map<std::string, Termination> released;  // by the core, and not yet confirmed
  std::vector<std::string> waits;               // the reasons that the shim was told, in words
  std::set<std::string> want_nodes;             // the asks that, as last told, a new node would let run
  std::function<void(const Ask&, const std::string&)> before_placing;

 private:
  void take(Notices notices) override {
    for (const Notice& notice : notices.items) {
      if (const auto* placed = std::get_if<Placed>(&notice)) {
        Pod& pod = pods.at(placed->ask->key);
        if (pod.node.empty() && before_placing) before_placing(pod.ask, placed->node->name);
        pod.node = placed->node->name;
        pod.placed = placed->ask;
      } else if (const auto* release = std::get_if<Released>(&notice)) {
        if (release->type != Termination::StoppedByShim) released[release->ask->key] = release->type;
      } else if (const auto* wait = std::get_if<AskWaits>(&notice)) {
        waits.push_back(sentence_of(*wait->reason));
        want_nodes.erase(wait->ask->key);
        if (wait->wants_node) want_nodes.insert(wait->ask->key);
      } else if (const auto* refused = std::get_if<AskRefused>(&notice)) {
        failure_ = refused->reason;
      }
    }
  }
  void start_over() override {}
  void fail(const std::string& reason) override { failure_ = reason; }

  std::vector<Input> inputs_;
  std::string failure_;

 public:
  VirtualCore core;  // last, so that it stops first
};

}  // namespace troupe
