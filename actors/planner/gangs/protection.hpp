#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/gangs/forecast.hpp"

namespace troupe {

// Keeps the first gang from starving. It sets aside the room and quota that the gang will need, and says what other
// work may still use during this plan.
class Protection {
 public:
  enum class Access : std::uint8_t {
    Full,   // the ask goes before the gang
    Loan,   // backfill: its application will have ended by the time that the gang can start
    Spare,  // the ask may use only what the gang does not need
    None,
  };

  // If `future` has no packing, only quota is set aside. If it has no time, nothing is lent.
  Protection(Draft& draft, const ApplicationDraft& gang, const Resources& total, FutureRoom future, Time since);

  ApplicationId gang() const { return rank_.id; }
  // What an ask may use. For a whole gang, `ask` is one member and `size` is the total.
  Access access_for(const ApplicationDraft& application, const Ask& ask, const Resources& size) const;
  std::optional<NodeSlot> choose_spare_node(const Ask& ask, const NodeFilter& filter);
  void keep_to_spare_room(std::vector<NodeSpace>& spaces) const;
  void charge(const ApplicationDraft& application, const Resources& size, NodeSlot node, Access access);

  // What is set aside. While the terms stay equal, an ask that was skipped would be skipped again.
  struct Terms {
    ApplicationId gang{};
    Time start = never;
    absl::flat_hash_map<NodeSlot, Resources> spare;  // on the nodes that the gang will use
    std::vector<Resources> spare_quota;

    bool operator==(const Terms&) const = default;
  };
  const Terms& terms() const { return terms_; }

 private:
  bool goes_first(const ApplicationDraft& application, const Ask& ask) const;

  Draft& draft_;
  const QueueDraft& leaf_;
  ApplicationRank rank_;
  Time since_;
  bool was_starting_;  // the room was the gang's before a restart, so no priority goes first
  Terms terms_;
  std::vector<SharedQuota> quotas_;
  absl::flat_hash_set<ApplicationId> started_;  // applications that got an allocation in this plan
  absl::flat_hash_set<std::pair<Shape, std::uint64_t>> without_room_;
};

}  // namespace troupe
