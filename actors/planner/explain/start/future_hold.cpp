#include "actors/planner/explain/start/future_hold.hpp"

#include <algorithm>

#include "actors/planner/gangs/member_kind.hpp"

namespace troupe {
namespace {

// `room` is by slot. A reserved node has nothing ready, and its room comes at no known time.
std::vector<NodeSpace> future_spaces(const std::vector<Resources>& room, FutureCluster& cluster, bool is_timed) {
  constexpr std::size_t steps_to_pack_a_node = 4;
  cluster.effort().spend(room.size() * steps_to_pack_a_node);
  std::vector<NodeSpace> spaces;
  for (NodeSlot node = 0; node < room.size(); ++node) {
    const bool is_reserved = cluster.is_reserved(node);
    if (room[node].empty() || (is_reserved && is_timed)) continue;
    spaces.push_back({node, room[node], is_reserved ? Resources() : cluster.free()[node]});
  }
  return spaces;
}

bool minds_other_pods(const Gang::Run& run) {
  const TraitsPtr& traits = run.front()->ask->traits;
  if (!traits) return false;
  const Constraints& rules = *traits->constraints;
  return !rules.ports.empty() || !rules.affinity.empty() || !rules.anti_affinity.empty() || !rules.spreads.empty();
}

std::vector<Resources> headroom_of(const FutureApplication& application) {
  std::vector<Resources> headroom;
  headroom.reserve(application.quotas.size());
  for (const FutureQuota* quota : application.quotas) headroom.push_back(quota->headroom);
  return headroom;
}

}  // namespace

bool could_ever_fit(Waiter& waiter, FutureCluster& cluster) {
  const Gang& gang = *waiter.gang;
  const bool peers_changed = std::exchange(waiter.peers_then, cluster.peer_changes()) != cluster.peer_changes();
  if (waiter.gang_could_fit && !(peers_changed && std::ranges::any_of(gang.runs, minds_other_pods)))
    return *waiter.gang_could_fit;
  const auto allows = [&](const FutureQuota* quota) { return gang.total.within(quota->max); };
  waiter.gang_could_fit = std::ranges::all_of(waiter.application->quotas, allows) &&
                          gang.total.fits_in(cluster.draft().nodes().capacity()) &&
                          Packer(cluster.draft(), gang)
                              .pack(future_spaces(cluster.lasting(), cluster, false), Packer::Preference::ReadyRoom);
  return *waiter.gang_could_fit;
}

FutureHold::FutureHold(Waiter& gang, FutureCluster& cluster, Time since)
    : gang_(gang), cluster_(cluster), precedence_(cluster.draft(), gang.present, {}, no_room_, since) {}

FutureHold::Access FutureHold::access_for(const Waiter& waiter, const Ask& ask, const Resources& size,
                                          Duration deadline) {
  refresh();
  if (lets_pass(waiter, ask)) return Access::Full;
  const FutureApplication& application = *waiter.application;
  const bool is_short = start_ != never && cluster_.end_if_started(application, deadline) <= start_;
  for (std::size_t index = 0; index < headroom_.size(); ++index) {
    const FutureQuota& quota = *gang_.application->quotas[index];
    if (!application.is_under(&quota)) continue;
    const bool both_need_a_slot = !gang_.application->holds_slot_in(quota) && !application.holds_slot_in(quota);
    Resources spare = headroom_[index];
    spare.use_up(gang_.gang->total);
    if ((both_need_a_slot && quota.free_slots < 2) || (!is_short && !size.within(spare))) return Access::None;
  }
  return is_short ? Access::Loan : Access::Spare;
}

Resources FutureHold::spare_on(NodeSlot node) const {
  Resources room = cluster_.free()[node];
  if (const auto spare = spare_.find(node); spare != spare_.end()) room.lower_to(spare->second);
  return room;
}

void FutureHold::charge(const Waiter& waiter, const Resources& size, NodeSlot node, Access access) {
  if (access == Access::Full) timed_for_.reset();
  if (access == Access::Loan) return;
  if (const auto spare = spare_.find(node); spare != spare_.end()) spare->second -= size;
  for (std::size_t index = 0; index < headroom_.size(); ++index) {
    if (waiter.application->is_under(gang_.application->quotas[index])) headroom_[index].use_up(size);
  }
}

// All work ends on time here, so a known start moves only for what goes before the gang. As in a Forecast, the hold of
// a small cluster is worked out anew all the same, since other nodes may now suit the gang better.
void FutureHold::begin_plan() {
  is_fresh_ = false;
  if (cluster_.free().size() <= small_cluster) timed_for_.reset();
}

void FutureHold::refresh() {
  if (std::exchange(is_fresh_, true) || hold_free_room()) return;
  if (timed_for_ != cluster_.reservation_changes() || start_ <= cluster_.now()) {
    timed_for_ = cluster_.reservation_changes();
    start_ = never;
    if (gang_.present.leaf().policy().backfill) hold_at_earliest_start();
  }
  if (start_ == never) hold_for_unknown_time();
}

bool FutureHold::hold_free_room() {
  const Resources& total = gang_.gang->total;
  if (!total.fits_in(cluster_.total_free()) || !gang_.application->fits_quotas(total) ||
      !hold(future_spaces(cluster_.free(), cluster_, true), Packer::Preference::NodeOrder)) {
    return false;
  }
  headroom_ = headroom_of(*gang_.application);
  start_ = cluster_.now();
  return true;
}

void FutureHold::hold_at_earliest_start() {
  const Gang::Run& largest = gang_.gang->runs.front();
  const Ask& member = *largest.front()->ask;
  std::vector<Resources> room = cluster_.free();
  // Counting the room for the largest members spares most attempts to pack the gang.
  const NodeFilter filter = cluster_.draft().filter_for(member);
  const auto members_on = [&](NodeSlot node) -> std::int64_t {
    if (cluster_.is_reserved(node) || !member.size().fits_in(room[node]) || !cluster_.suits(member, filter, node))
      return 0;
    return member.size().any_positive()
               ? std::min<std::int64_t>(copies_in(room[node], member.size()), std::ssize(largest))
               : std::ssize(largest);
  };
  std::int64_t members = 0;
  for (NodeSlot node = 0; node < room.size(); ++node) members += members_on(node);
  cluster_.effort().spend(room.size());
  headroom_ = headroom_of(*gang_.application);
  const auto release = [&](const FutureAllocation& gone) {
    const Ask& ask = *gone.ask;
    if (ask.owner == gang_.rank.id) return;
    if (gone.node) {
      members -= members_on(*gone.node);
      room[*gone.node] += ask.size();
      members += members_on(*gone.node);
    }
    for (std::size_t index = 0; index < headroom_.size() && !ask.foreign; ++index) {
      if (cluster_.application(ask.owner).is_under(gang_.application->quotas[index]))
        headroom_[index].use_up(Resources() - ask.size());
    }
  };
  auto next = cluster_.ends().begin();
  for (Time time = cluster_.now(); !cluster_.effort().is_spent(); time = next->first) {
    for (; next != cluster_.ends().end() && next->first <= time; ++next, cluster_.effort().spend(2))
      release(next->second);
    if (members >= std::ssize(largest) && fits_headroom() &&
        hold(future_spaces(room, cluster_, true), Packer::Preference::LaterRoom)) {
      start_ = time;
      return;
    }
    if (next == cluster_.ends().end()) return;
  }
}

// No nodes are held while a quota keeps the gang waiting for an unknown time.
void FutureHold::hold_for_unknown_time() {
  headroom_ = headroom_of(*gang_.application);
  spare_.clear();
  if (fits_headroom()) hold(future_spaces(cluster_.lasting(), cluster_, false), Packer::Preference::ReadyRoom);
}

bool FutureHold::hold(const std::vector<NodeSpace>& spaces, Packer::Preference preference) {
  const std::optional<Packing> packing = Packer(cluster_.draft(), *gang_.gang).pack(spaces, preference);
  if (!packing) return false;
  spare_.clear();
  for (const auto& [member, node] : *packing) {
    const NodeSpace& space = *std::ranges::lower_bound(spaces, node, {}, &NodeSpace::node);
    spare_.try_emplace(node, preference == Packer::Preference::ReadyRoom ? space.ready : space.room).first->second -=
        member->ask->size();
  }
  return true;
}

bool FutureHold::fits_headroom() const {
  return std::ranges::all_of(headroom_, [&](const Resources& each) { return gang_.gang->total.within(each); });
}

}  // namespace troupe
