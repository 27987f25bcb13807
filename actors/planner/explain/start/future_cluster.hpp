#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Counts the steps of one estimate, so that it holds up the partition only briefly.
class Effort {
 public:
  explicit Effort(std::size_t most) : left_(static_cast<std::int64_t>(most)) {}
  void spend(std::size_t steps) { left_ -= static_cast<std::int64_t>(steps); }
  bool is_spent() const { return left_ < 0; }

 private:
  std::int64_t left_;
};

// A queue's maximum and application count, or those of a user or a group.
struct FutureQuota {
  Resources max;
  Resources headroom;
  std::int64_t free_slots = 0;
  bool of_queue = false;
};

struct FutureApplication {
  const ApplicationEntry* entry = nullptr;
  std::vector<FutureQuota*> quotas;
  Resources real;  // allocated, without placeholders
  Resources held;  // the quota that is held for its asks with firm reservations
  Time ends = never;
  std::int64_t allocations = 0;
  std::int64_t waiting = 0;
  bool holds_queue_slot = false;
  bool holds_user_slot = false;

  bool is_under(const FutureQuota* quota) const { return std::ranges::find(quotas, quota) != quotas.end(); }
  bool holds_slot_in(const FutureQuota& quota) const { return quota.of_queue ? holds_queue_slot : holds_user_slot; }
  bool may_run() const;
  bool fits_quotas(const Resources& size) const;
};

struct FutureAllocation {
  const Ask* ask = nullptr;
  std::optional<NodeSlot> node;  // a vacancy may hold only quota
  bool is_past_limit = false;
};

// The nodes and quotas of a partition as time passes, work reaches its limits and waiting work starts. The model's
// constraints see those changes until this is destroyed. All allocation lists must be fresh.
class FutureCluster {
 public:
  FutureCluster(ClusterModel& model, Time now, Effort& effort);
  FutureCluster(const FutureCluster&) = delete;
  FutureCluster& operator=(const FutureCluster&) = delete;
  ~FutureCluster();  // NOLINT(bugprone-exception-escape): a model that is only half restored must end the process

  Draft& draft() { return draft_; }
  Effort& effort() { return effort_; }
  Time now() const { return now_; }
  FutureApplication& application(ApplicationId id);
  // Whether it has reached its limit since the present.
  bool has_ended(const FutureApplication& application) const {
    return application.ends > draft_.now() && application.ends <= now_;
  }
  // When an allocation of the application with this deadline would end, if it started now.
  Time end_if_started(const FutureApplication& application, Duration deadline) const;

  // These are by slot.
  const std::vector<Resources>& free() const { return free_; }
  const std::vector<Resources>& lasting() const { return lasting_; }  // once all that can end has ended
  const Resources& total_free() const { return total_free_; }
  // Whether the ask may use the node, whatever runs there.
  bool suits(const Ask& ask, const NodeFilter& filter, NodeSlot node) const;
  // The nodes that suit the ask and have room for it, in the order of their slots.
  std::span<const NodeSlot> with_room_for(const Ask& ask);

  bool is_reserved(NodeSlot node) const { return reservations_[node] > 0; }
  bool is_all_reserved() const { return reserved_nodes_ == model_.nodes.size(); }
  bool is_any_reserved() const { return reserved_nodes_ > 0; }
  // Keeps quota for an ask with a firm reservation, until it starts.
  void hold_quota(const Ask& ask);
  void count_reservation(NodeSlot node, int sign);
  // Changes with each reservation that comes or goes.
  std::uint64_t reservation_changes() const { return reservation_changes_; }

  // Changes when an allocation with traits comes or goes.
  std::size_t peer_changes() const { return peers_before_.size(); }

  const absl::btree_multimap<Time, FutureAllocation>& ends() const { return ends_; }
  // The allocations that may end, but nobody knows when.
  const std::vector<FutureAllocation>& unending() const { return unending_; }

  void start(const Ask& ask, NodeSlot node);
  // Frees all that ends by then.
  void advance_to(Time time);

 private:
  // The nodes that had room for one kind of ask when it was last looked at.
  struct Candidates {
    std::vector<NodeSlot> nodes;
    std::size_t position = 0;  // in `grown_`
  };

  void take_in(NodeSlot node);
  void take_in_vacancies(const ApplicationOffer& offer);
  void add(FutureAllocation allocation, Time end);
  void release(const FutureAllocation& allocation);
  void change_room(NodeSlot node, const Resources& size, int sign);
  void set_peer(NodeSlot node, AllocationTraits peer);

  ClusterModel& model_;
  Draft draft_;  // its queues follow the usage, for their order
  Effort& effort_;
  Time now_;
  std::vector<Resources> free_;
  std::vector<Resources> lasting_;
  Resources total_free_;
  std::vector<int> reservations_;
  std::size_t reserved_nodes_ = 0;
  std::uint64_t reservation_changes_ = 0;
  absl::flat_hash_set<AskId> holding_quota_;
  std::vector<NodeSlot> grown_;
  absl::node_hash_map<std::tuple<Shape, const Constraints*, std::string_view>, Candidates> candidates_;
  absl::node_hash_map<std::pair<QueueId, LimitId>, FutureQuota> quotas_;
  absl::node_hash_map<ApplicationId, FutureApplication> applications_;
  absl::btree_multimap<Time, FutureAllocation> ends_;
  std::vector<FutureAllocation> unending_;
  std::vector<std::pair<NodeSlot, AllocationTraits>> peers_before_;
};

}  // namespace troupe
