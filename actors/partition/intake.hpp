#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/partition/device_desk.hpp"
#include "actors/partition/history.hpp"
#include "actors/partition/outgoing_work.hpp"
#include "actors/partition/past_use_desk.hpp"
#include "actors/partition/round_recorder.hpp"
#include "actors/planner/model/cluster_model.hpp"

namespace troupe {

// Checks a shim's inputs against the model, in order of arrival, and turns each into an event for its owner or
// a refusal.
class Intake {
 public:
  Intake(ClusterModel& model, OutgoingWork& outgoing, PastUseDesk& past_use, RoundRecorder& recorder, History& rejected,
         std::vector<Notice>& notices)
      : model_(model),
        outgoing_(outgoing),
        past_use_(past_use),
        recorder_(recorder),
        rejected_(rejected),
        notices_(notices) {}

  void begin_round(Time now);
  // Returns false, and leaves the request untouched, if it depends on this round's outcome and must wait for the next.
  bool take(Request& request);
  void end_round() { devices_.flush(); }
  void forget_foreign(const Ask& ask) { foreign_.erase(ask.key); }

 private:
  struct Foreign {
    AskPtr ask;
    NodeRef node;
  };

  // What a node will have once this round's inputs so far have reached it.
  struct ExpectedNode {
    Resources capacity;
    bool drained = false;
  };

  bool must_wait(const Request& request) const;
  void handle(AddNode& input);
  void handle(ResizeNode& input);
  void handle(RelabelNode& input);
  void handle(DrainNode& input);
  void handle(RemoveNode& input);
  void handle(SetDisruptionBudget& input);
  void handle(PutDevicePool& input) { devices_.take(std::move(input)); }
  void handle(SetDeviceClasses& input) { devices_.take(input); }
  void handle(AddApplication& input);
  void handle(SetGangRules& input);
  void handle(ActOn& input);
  void handle(RemoveApplication& input);
  void handle(PutAllocation& input);
  void handle(ReleaseAllocation& input);
  void handle(RestorePastUse& input) { past_use_.restore(*input.table); }
  void handle(Unreadable& input) { notices_.push_back(std::move(input.refusal)); }
  ReservedNode restored_reservation(const PutAllocation& input, const ApplicationEntry& application) const;
  void match_flavors(const NodeIdentity& node, const NodeTraitsPtr& traits);
  void put_foreign(std::shared_ptr<Ask> ask, const NodeRef& node);
  void reject(ApplicationSpecPtr spec, std::string reason);
  void record_rejection(const ApplicationSpec& spec, std::string_view reason);
  void record_node(EventRecord::Kind kind, const NodeRef& node, const Ask* foreign = nullptr);
  ExpectedNode& expected(const NodeIndex::Entry& entry);

  ClusterModel& model_;
  OutgoingWork& outgoing_;
  PastUseDesk& past_use_;
  RoundRecorder& recorder_;
  History& rejected_;
  std::vector<Notice>& notices_;
  DeviceDesk devices_{model_, outgoing_};
  IdSource<AskId> ask_ids_;
  absl::flat_hash_map<std::string, Foreign> foreign_;  // foreign allocations by key; their nodes keep the totals

  // These are reset for each round.
  Time now_;
  absl::flat_hash_map<NodeSlot, ExpectedNode> expected_nodes_;
  bool removed_a_node_ = false;
  bool named_an_application_ = false;
  // Applications that were removed, or that their queue may yet reject.
  absl::flat_hash_set<std::string> unsettled_names_;
};

}  // namespace troupe
