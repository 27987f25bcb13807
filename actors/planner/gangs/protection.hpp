#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/gangs/held_room.hpp"
#include "actors/planner/gangs/shared_quota.hpp"
#include "actors/planner/preemption/claim.hpp"

namespace troupe {

// Keeps the first gang from starving. It sets aside the room and quota that the gang will need, and says what other
// work may still use during this plan.
class Protection {
 public:
  enum class Access : std::uint8_t {
    Full,   // the ask goes before the gang
    Loan,   // backfill: it will have ended by the time that the gang can start
    Spare,  // the ask may use only what the gang does not need
    None,
  };

  // What the gang is to get.
  struct Due {
    Resources total;                  // with the flavored types of the nodes that it is to have
    std::vector<SharedQuota> quotas;  // with their headroom at the start
    Time start = never;               // if it is unknown, nothing is lent
    bool fits_now = false;
  };

  // Asks that were created by `since` may go before the gang.
  Protection(Draft& draft, const ApplicationDraft& gang, Due due, HeldRoom& held, Time since);

  ApplicationId gang() const { return rank_.id; }
  bool gang_fits_now() const { return gang_fits_now_; }
  const HeldRoom& held() const { return held_; }
  // Whether the ask need not leave anything to the gang.
  bool goes_first(const ApplicationDraft& application, const Ask& ask) const;
  // Whether that may come to be so while the terms stay equal.
  bool may_come_to_go_first(const Ask& ask) const { return ask.created <= since_; }
  // What an ask may use. For a whole gang, `ask` is one member, `size` is the total, and `deadline` is the longest.
  Access access_for(const ApplicationDraft& application, const Ask& ask, const Resources& size,
                    std::optional<Duration> deadline = {}) const;
  // The gang, if that access keeps an ask from some room. Otherwise null.
  const Rival* rival_for(Access access) const {
    return access == Access::Spare || access == Access::None ? &rival_ : nullptr;
  }
  // What an ask with Spare access may use of each flavor.
  FlavorQuota spare_flavor_quota(const ApplicationDraft& application) const;
  std::optional<NodeSlot> choose_spare_node(const Ask& ask, const NodeFilter& filter);
  void charge(const ApplicationDraft& application, const Resources& size, NodeSlot node, Access access);

  // What is set aside. While the terms stay equal, an ask that was skipped would be skipped again.
  struct Terms {
    ApplicationId gang{};
    Time start = never;
    std::uint64_t held_changes = 0;
    std::int32_t priority = 0;
    std::vector<Resources> spare_quota;

    bool operator==(const Terms&) const = default;
  };
  const Terms& terms() const { return terms_; }

 private:
  bool ends_in_time(Time end) const { return terms_.start != never && end > draft_.now() && end <= terms_.start; }
  bool ends_in_time(const ApplicationOffer& offer) const {
    return ends_in_time(offer.ends != never ? offer.ends : end_of(draft_.now(), offer.runtime_limit));
  }

  Draft& draft_;
  const QueueDraft& leaf_;
  ApplicationRank rank_;
  Time since_;
  bool was_starting_;  // the room was the gang's before a restart, so no priority goes first
  bool gang_fits_now_;
  HeldRoom& held_;
  Terms terms_;
  std::vector<SharedQuota> quotas_;
  Rival rival_;
  absl::flat_hash_set<ApplicationId> started_;  // applications that got an allocation in this plan
  absl::flat_hash_set<std::pair<Shape, std::uint64_t>> without_room_;
};

}  // namespace troupe
