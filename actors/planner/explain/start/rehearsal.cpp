#include "actors/planner/explain/start/rehearsal.hpp"

#include <algorithm>
#include <tuple>

#include "actors/planner/gangs/packer.hpp"
#include "actors/planner/walk/reservation_picker.hpp"

namespace troupe {
namespace {

// Lower is better.
std::pair<double, std::string_view> future_order_of(NodeSlot node, FutureCluster& cluster) {
  const ClusterModel& model = cluster.draft().model();
  const NodeIndex::Entry& entry = model.nodes[node];
  return {model.nodes.scorer().score(entry.room.capacity, cluster.free()[node]), entry.node->name};
}

Duration longest_deadline(const Gang& gang) {
  Duration longest{};
  for (const Gang::Run& run : gang.runs) {
    for (const WaitingAsk* member : run) longest = std::max(longest, member->ask->deadline());
  }
  return longest;
}

}  // namespace

Rehearsal::Rehearsal(FutureCluster& cluster, FutureLine& line, Waiter& target, bool reservations)
    : cluster_(cluster),
      line_(line),
      target_(target),
      reservations_(reservations),
      placeholders_left_(target.gang ? 0 : target.present.offer().gang.waiting) {}

Time Rehearsal::run() {
  for (Time time = cluster_.now(); time != never;) {
    cluster_.advance_to(time);
    retry_ = never;
    plan();
    if (has_started_) return time;
    if (cluster_.effort().is_spent()) break;
    time = cluster_.ends().empty() ? retry_ : std::min(retry_, cluster_.ends().begin()->first);
  }
  return never;
}

// Each decision may change which gang is first, so with gangs in line the steps repeat until they decide nothing.
void Rehearsal::plan() {
  const auto goes_on = [&] { return !has_started_ && !cluster_.effort().is_spent(); };
  for (Waiter* waiter : line_.urgent()) {
    if (!waiter->gang || !may_be_served(*waiter)) continue;
    hold_.reset();
    place_gang(*waiter);
  }
  for (bool is_done = false; !is_done && goes_on();) {
    for (std::uint64_t seen = 0; cluster_.is_any_reserved() && seen != cluster_.reservation_changes() && goes_on();) {
      seen = cluster_.reservation_changes();
      line_.pass([&](Waiter& waiter) { return serve_reserved(waiter); });
    }
    if (!goes_on()) return;
    if (line_.has_gangs()) find_first_gang();
    unable_to_reserve_.clear();
    const std::size_t before = decisions_;
    line_.pass([&](Waiter& waiter) { return serve(waiter); });
    is_done = decisions_ == before || !line_.has_gangs();
  }
}

void Rehearsal::find_first_gang() {
  Waiter* first = nullptr;
  const auto consider = [&](Waiter& waiter) {
    if (first == nullptr && waiter.gang && may_be_served(waiter) && could_ever_fit(waiter, cluster_)) first = &waiter;
    return first == nullptr ? Outcome::Passed : Outcome::Stop;
  };
  for (Waiter* waiter : line_.urgent()) consider(*waiter);
  if (first == nullptr) line_.pass(consider);
  if (hold_) hold_->begin_plan();
  if (first == first_gang()) return;
  hold_.reset();
  if (first == nullptr) return;
  const FirstGang& known = cluster_.draft().model().first_gang;
  const bool is_first_now = known.id == first->rank.id && cluster_.now() == cluster_.draft().now();
  const Time since = is_first_now ? known.since : cluster_.now();
  hold_.emplace(*first, cluster_, first->is_urgent() ? Time::min() : since);
}

bool Rehearsal::may_be_served(const Waiter& waiter) {
  const Time backoff = waiter.present.offer().backoff_until;
  if (backoff > cluster_.now()) retry_ = std::min(retry_, backoff);
  return backoff <= cluster_.now() && waiter.application->may_run();
}

// The root's headroom counts too, so an ask reserves no node while the cluster as a whole lacks the room.
bool Rehearsal::has_headroom(const Waiter& waiter, const Resources& size) const {
  return size.fits_in(cluster_.total_free()) && waiter.application->fits_quotas(size);
}

Rehearsal::Outcome Rehearsal::serve_reserved(Waiter& waiter) {
  for (; waiter.next_reserved < waiter.reserved.size(); ++waiter.next_reserved) {
    cluster_.effort().spend(1);
    const auto place = waiter.reserved.begin() + static_cast<std::ptrdiff_t>(waiter.next_reserved);
    const auto [ask, reserved, since] = *place;
    std::optional<NodeSlot> node;
    if (!has_headroom(waiter, ask->size())) {
      const Time expiry = later(since, reservation_timeout);
      if (expiry > cluster_.now()) {
        retry_ = std::min(retry_, expiry);
        continue;
      }
      const auto is_ahead = [first = ask](const Waiter::Run& run) {
        return run.asks.empty() || goes_before(*run.asks.back(), *first);
      };
      waiter.runs.insert(std::ranges::find_if_not(waiter.runs, is_ahead), {{ask}});
    } else {
      if (!waiter.application->may_run()) continue;
      const bool fits_own =
          ask->size().fits_in(cluster_.free()[reserved]) && cluster_.draft().filter_for(*ask).passes(reserved);
      node = fits_own ? reserved : best_node(*ask, false);
      if (!node) continue;
    }
    waiter.reserved.erase(place);
    cluster_.count_reservation(reserved, -1);
    if (node) start(waiter, *ask, *node, Access::Full);
    return has_started_ ? Outcome::Stop : Outcome::Placed;
  }
  return Outcome::Passed;
}

Rehearsal::Outcome Rehearsal::serve(Waiter& waiter) {
  if (!may_be_served(waiter)) return Outcome::Passed;
  if (waiter.gang && !std::exchange(waiter.gang_tried, true) && place_gang(waiter)) {
    if (first_gang() != &waiter && !has_started_) return Outcome::Placed;
    hold_.reset();
    return Outcome::Stop;
  }
  for (; waiter.next_run < waiter.runs.size(); ++waiter.next_run) {
    if (serve_run(waiter, waiter.runs[waiter.next_run])) return has_started_ ? Outcome::Stop : Outcome::Placed;
  }
  return Outcome::Passed;
}

// Places the run's first ask, or else lets as many of its asks reserve as can.
bool Rehearsal::serve_run(Waiter& waiter, Waiter::Run& run) {
  cluster_.effort().spend(1);
  if (run.asks.empty() || (run.awaits_gang && waiter.gang)) return false;
  const Ask& ask = *run.asks.back();
  if (!has_headroom(waiter, ask.size())) return false;
  if (std::optional<NodeSlot> node = best_node(ask, false)) {
    const Access access = hold_ ? hold_->access_for(waiter, ask, ask.size(), ask.deadline()) : Access::Full;
    if (access == Access::Spare) node = best_node(ask, true);
    if (access == Access::None || !node) return false;
    run.asks.pop_back();
    start(waiter, ask, *node, access);
    return true;
  }
  while (!run.asks.empty() && reserve(waiter, *run.asks.back())) run.asks.pop_back();
  return false;
}

bool Rehearsal::place_gang(Waiter& waiter) {
  const Gang& gang = *waiter.gang;
  if (!has_headroom(waiter, gang.total)) return false;
  std::vector<NodeSlot> nodes;
  for (const Gang::Run& run : gang.runs) {
    for (const NodeSlot node : cluster_.with_room_for(*run.front()->ask)) {
      if (!cluster_.is_reserved(node) || std::ranges::count(waiter.gang_nodes, node) > 0) nodes.push_back(node);
    }
  }
  if (nodes.empty()) return false;
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  const Ask& spokesman = *gang.runs.back().front()->ask;
  const Access access = hold_ ? hold_->access_for(waiter, spokesman, gang.total, longest_deadline(gang)) : Access::Full;
  if (access == Access::None) return false;
  std::vector<NodeSpace> spaces;
  spaces.reserve(nodes.size());
  for (const NodeSlot node : nodes)
    spaces.push_back({node, access == Access::Spare ? hold_->spare_on(node) : cluster_.free()[node]});
  cluster_.effort().spend(spaces.size() * (gang.runs.size() + 2));
  const std::optional<Packing> packing =
      Packer(cluster_.draft(), gang).pack(std::move(spaces), Packer::Preference::NodeOrder);
  if (!packing) return false;
  for (const NodeSlot node : std::exchange(waiter.gang_nodes, {})) cluster_.count_reservation(node, -1);
  waiter.gang.reset();
  for (const auto& [member, node] : *packing) start(waiter, *member->ask, node, access);
  return true;
}

std::optional<NodeSlot> Rehearsal::best_node(const Ask& ask, bool only_spare) {
  const std::span<const NodeSlot> nodes = cluster_.with_room_for(ask);
  if (nodes.empty()) return std::nullopt;
  const NodeFilter filter = cluster_.draft().filter_for(ask);
  const NodeIndex& index = cluster_.draft().nodes();
  const auto first_from = [&](double score) -> std::optional<NodeScorer::Node> {
    std::optional<NodeSlot> best;
    for (const NodeSlot node : nodes) {
      if ((cluster_.is_reserved(node) && ask.required_node.empty()) || !filter.passes(node)) continue;
      if (only_spare && !ask.size().fits_in(hold_->spare_on(node))) continue;
      const auto order = future_order_of(node, cluster_);
      if (order.first >= score && (!best || order < future_order_of(*best, cluster_))) best = node;
    }
    if (!best) return std::nullopt;
    return NodeScorer::Node{*best, &index[*best].room.capacity, &cluster_.free()[*best]};
  };
  const std::optional<NodeScorer::Node> first = first_from(lowest_score);
  return first ? std::optional(index.scorer().choose(ask.size(), *first, first_from)) : std::nullopt;
}

bool Rehearsal::reserve(Waiter& waiter, const Ask& ask) {
  if (!reservations_ || cluster_.is_all_reserved() || (hold_ && !hold_->lets_pass(waiter, ask))) return false;
  if (unable_to_reserve_.contains({ask.shape, ask.traits.get()})) return false;
  const NodeFilter filter = cluster_.draft().filter_for(ask);
  const auto cost_of = [&](NodeSlot node) {
    const auto order = future_order_of(node, cluster_);
    return std::tuple(cluster_.draft().nodes().scorer().packs(order.first), leftover(cluster_.free()[node], ask.size()),
                      order);
  };
  std::optional<NodeSlot> best;
  cluster_.effort().spend(cluster_.free().size());
  for (NodeSlot node = 0; node < cluster_.free().size(); ++node) {
    if (cluster_.is_reserved(node) || !ask.size().fits_in(cluster_.lasting()[node])) continue;
    if (cluster_.suits(ask, filter, node) && filter.passes(node) && (!best || cost_of(node) < cost_of(*best)))
      best = node;
  }
  if (!best) {
    if (ask.required_node.empty()) unable_to_reserve_.emplace(ask.shape, ask.traits.get());
    return false;
  }
  if (hold_) hold_->refresh();
  ++decisions_;
  cluster_.count_reservation(*best, 1);
  const auto is_ahead = [&](const Waiter::Reserved& each) { return goes_before(*each.ask, ask); };
  waiter.reserved.insert(std::ranges::partition_point(waiter.reserved, is_ahead), {&ask, *best, cluster_.now()});
  return true;
}

void Rehearsal::start(Waiter& waiter, const Ask& ask, NodeSlot node, Access access) {
  if (hold_) hold_->charge(waiter, ask.size(), node, access);
  cluster_.start(ask, node);
  ++decisions_;
  if (&waiter != &target_) return;
  first_allocation_ = std::min(first_allocation_, cluster_.now());
  if (ask.placeholder && placeholders_left_ > 0) --placeholders_left_;
  has_started_ = placeholders_left_ == 0 && !waiter.gang;
}

}  // namespace troupe
