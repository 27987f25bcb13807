#include "actors/planner/model/constraints/constraint_index.hpp"

#include <algorithm>

#include "actors/planner/model/devices/device_filter.hpp"
#include "actors/planner/model/devices/option_rating.hpp"

namespace troupe {
namespace {

// Whether it uses a host port or a volume attachment, of which a node has only so many.
bool takes_a_place(const Traits& traits) { return !traits.constraints->ports.empty() || !traits.attachments.empty(); }

}  // namespace

// Filter kinds and mask versions continue from the original's, as the copied node index has cached by them.
ConstraintIndex::ConstraintIndex(const ConstraintIndex& other)
    : nodes_(other.nodes_.size()), counters_(nodes_, other.counters_.masks_version()), last_kind_(other.last_kind_) {
  devices_.take_over(other.devices_);
  for (const ConstraintNode& each : other.nodes_) {
    if (!each.node) continue;
    put_node(each.node, each.traits);
    put_devices(each.node->slot, each.devices);
  }
  for (const ConstraintNode& each : other.nodes_) {
    for (const auto& allocation : each.allocations)
      put(allocation->node, static_cast<const AllocationTraits&>(*allocation));
  }
}

void ConstraintIndex::put_node(const NodeRef& node, const NodeTraitsPtr& traits) {
  static const auto no_traits = std::make_shared<const NodeTraits>();
  const NodeTraitsPtr& wanted = traits ? traits : no_traits;
  if (node->slot >= nodes_.size()) nodes_.resize(node->slot + 1);
  if (nodes_[node->slot].traits != wanted) change_node(node->slot, node, wanted);
}

void ConstraintIndex::remove_node(NodeSlot slot) {
  if (slot >= nodes_.size()) return;
  while (!nodes_[slot].allocations.empty()) put(slot, {nodes_[slot].allocations.back()->ask});
  put_devices(slot, nullptr);
  change_node(slot, nullptr, nullptr);
}

void ConstraintIndex::put_devices(NodeSlot slot, const std::shared_ptr<const NodeDevices>& devices) {
  std::shared_ptr<const NodeDevices>& known = nodes_[slot].devices;
  if (known == devices) return;
  devices_.note_node(slot, known.get(), devices.get());
  known = devices;
}

void ConstraintIndex::put_shared_pool(const PutDevicePool& input) {
  if (input.pool) {
    devices_.add_shared_pool(input.key, input.holds);
  } else {
    devices_.remove_shared_pool(input.key);
  }
  retry_due_ = true;
}

void ConstraintIndex::change_node(NodeSlot slot, NodeRef node, NodeTraitsPtr traits) {
  ConstraintNode& entry = nodes_[slot];
  for (const auto& allocation : entry.allocations) counters_.count(*allocation, -1);
  counters_.count_node(slot, -1);
  if (entry.traits) count_traits(slot, -1);
  entry.node = std::move(node);
  entry.traits = std::move(traits);
  if (entry.traits) count_traits(slot, 1);
  counters_.note_node(slot);
  counters_.count_node(slot, 1);
  for (const auto& allocation : entry.allocations) counters_.count(*allocation, 1);
  for (const auto& [needs, answers] : answers_) {
    if (slot < answers->size()) (*answers)[slot] = {};
  }
  retry_due_ = true;
}

void ConstraintIndex::count_traits(NodeSlot slot, int sign) {
  const NodeTraits& traits = *nodes_[slot].traits;
  if (!traits.soft_taints.empty()) softly_tainted_ += sign;
  labels_.count(slot, traits, sign);
}

void ConstraintIndex::put(NodeSlot slot, AllocationTraits allocation) {
  ConstraintNode& entry = nodes_[slot];
  if (IndexedAllocation* known = entry.find(allocation.ask)) {
    known->leaving = allocation.leaving;
    if (known->traits == allocation.traits) return;
    if (takes_a_place(*known->traits)) {
      ++places_freed_;
      retry_due_ = true;
    }
    retry_due_ |= counters_.remove(*known);
    const std::uint64_t releases = devices_.shared_releases();
    devices_.remove(*known);
    retry_due_ |= devices_.shared_releases() != releases;
    std::erase_if(entry.allocations, [&](const auto& each) { return each.get() == known; });
  }
  if (!allocation.traits) return;
  auto added = std::make_unique<IndexedAllocation>(IndexedAllocation{std::move(allocation), slot, next_serial_++});
  retry_due_ |= counters_.add(*added);
  devices_.add(*added);
  entry.allocations.push_back(std::move(added));
}

void ConstraintIndex::put_quietly(NodeSlot slot, AllocationTraits allocation) {
  const bool was_due = retry_due_;
  counters_.set_waking(false);
  put(slot, std::move(allocation));
  counters_.set_waking(true);
  retry_due_ = was_due;
}

AllocationTraits ConstraintIndex::find(NodeSlot slot, AskId ask) const {
  const AllocationTraits* known = nodes_[slot].find(ask);
  return known == nullptr ? AllocationTraits{ask} : *known;
}

NodeFilter ConstraintIndex::filter_for(const Traits& traits) {
  const Constraints& constraints = *traits.constraints;
  const Prepared& prepared = prepare(traits.constraints);
  NodeFilter filter;
  filter.constraints_ = &constraints;
  filter.attachments_ = traits.attachments;
  filter.nodes_ = &nodes_;
  filter.selected_ = prepared.selected.get();
  if (!prepared.selected) filter.answers_ = answers_for(constraints.node);
  for (const auto& counter : prepared.counters)
    filter.checks_.push_back({counter.get(), counter->query().matches(traits)});
  for (std::size_t index = 0; index < constraints.spreads.size(); ++index) {
    NodeFilter::Check& check = filter.checks_[index];
    check.spread = &constraints.spreads[index];
    check.too_few_domains = std::cmp_less(counters_.count_domains(*check.counter), check.spread->min_domains);
  }
  for (PeerCounter* repelling : counters_.repelling(traits)) filter.checks_.push_back({repelling});
  if (!filter.checks_.empty()) filter.node_masks_ = &counters_.node_masks();

  filter.kind_ = kind_of(prepared, filter);
  filter.version_ = takes_a_place(traits) ? places_freed_ : 0;
  for (const NodeFilter::Check& check : filter.checks_) filter.version_ += check.counter->version();
  return filter;
}

NodeFilter ConstraintIndex::filter_within(GangDomain domain, const Ask& ask) {
  NodeFilter filter = filter_for(ask);
  if (domain.empty()) return filter;
  if (kinds_in_domains_.size() >= max_remembered_kinds) kinds_in_domains_.clear();
  std::uint64_t& kind = kinds_in_domains_[{filter.kind_, domain}];
  if (kind == 0) kind = ++last_kind_;
  filter.kind_ = kind;
  filter.nodes_ = &nodes_;
  filter.domain_ = std::move(domain);
  return filter;
}

void ConstraintIndex::check_devices(NodeFilter& filter, const Traits& traits, DeviceTerms terms,
                                    absl::FunctionRef<bool(NodeSlot)> has_room) {
  auto devices = std::make_shared<DeviceFilter>(traits, devices_, nodes_, std::move(terms));
  devices->look_for_errors([&](NodeSlot node) { return has_room(node) && filter.passes(node); });
  std::vector<std::uint64_t> parts{filter.kind_};
  devices->describe(parts);
  filter.kind_ = kind_of(std::move(parts));
  filter.version_ += devices_.shared_releases();
  filter.devices_ = std::move(devices);
}

void ConstraintIndex::keep_to_flavors(NodeFilter& filter, const FlavorIndex& flavors, const FlavorRule& rule,
                                      Resources for_devices) {
  if (rule.empty() && for_devices.empty()) return;
  if (kinds_on_flavors_.size() >= max_remembered_kinds) kinds_on_flavors_.clear();
  const std::array<std::uint64_t, 5> parts{filter.kind_, flavors.version(), rule.none_of, rule.all_of, rule.any_of};
  std::uint64_t& kind = kinds_on_flavors_[std::pair(parts, for_devices)];
  if (kind == 0) kind = ++last_kind_;
  filter.kind_ = kind;
  filter.nodes_ = &nodes_;
  filter.flavors_ = &flavors;
  filter.flavor_rule_ = rule;
  if (!for_devices.empty())
    filter.flavor_quota_for_devices_ = std::make_shared<const Resources>(std::move(for_devices));
}

std::optional<NodeRater> ConstraintIndex::rater_for(const Ask& ask, const NodeFilter& filter) {
  if (!ask.traits) return std::nullopt;
  const Constraints& constraints = *ask.traits->constraints;
  const Preferences& preferred = constraints.preferred;
  std::vector<PeerCounter*> swaying;
  if (counters_.any_sways()) swaying = counters_.swaying(*ask.traits);
  const bool has_choices = filter.devices() != nullptr && !queries_of_choices(*filter.devices()).empty();
  if (softly_tainted_ == 0 && swaying.empty() && !has_choices && preferred == Preferences()) return std::nullopt;

  NodeRater rater{.constraints = &constraints, .nodes = &nodes_, .counters = &counters_};
  if (has_choices) rater.choices = filter.devices();
  auto own = prepare(ask.traits->constraints).preferred.begin();
  for (const Spread& spread : preferred.spreads) rater.spreads.push_back({(own++)->get(), spread.max_skew});
  for (const PreferredPeers& peers : preferred.peers) rater.peers.push_back({(own++)->get(), peers.weight});
  for (const PeerCounter* counter : swaying) rater.peers.push_back({counter, counter->query().weight});
  for (const NodeFilter::Check& check : filter.checks_) rater.required_topologies.push_back(&check.counter->topology());
  return rater;
}

std::size_t ConstraintIndex::places_taken_on(NodeSlot slot) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(nodes_[slot].allocations, [](const auto& each) { return takes_a_place(*each->traits); }));
}

const ConstraintIndex::Prepared& ConstraintIndex::prepare(const ConstraintsPtr& constraints) {
  if (prepared_.size() >= next_sweep_) {
    absl::erase_if(prepared_, [](const auto& entry) { return entry.second.constraints.expired(); });
    next_sweep_ = 2 * prepared_.size() + 64;
  }
  Prepared& prepared = prepared_[constraints.get()];
  if (prepared.constraints.expired()) {
    prepared = {constraints, ++last_kind_};
    for (PeerQuery& query : peer_queries_of(*constraints)) prepared.counters.push_back(counters_.get(std::move(query)));
    for (PeerQuery& query : preference_queries_of(*constraints))
      prepared.preferred.push_back(counters_.get(std::move(query)));
  }
  if (std::exchange(prepared.selected_at, counters_.node_changes()) != counters_.node_changes())
    prepared.selected = labels_.select(constraints->node);
  return prepared;
}

std::shared_ptr<NodeAnswers> ConstraintIndex::answers_for(const NodeNeeds& needs) {
  constexpr std::size_t least_for_needs = 1024;  // stands for the memory of the key
  if (answers_.size() * std::max(nodes_.size(), least_for_needs) > max_remembered_answers) answers_.clear();
  std::shared_ptr<NodeAnswers>& answers = answers_[needs];
  if (!answers) answers = std::make_shared<NodeAnswers>();
  answers->resize(nodes_.size());
  return answers;
}

std::uint64_t ConstraintIndex::kind_of(const Prepared& prepared, const NodeFilter& filter) {
  if (filter.checks_.empty() && filter.attachments_.empty()) return prepared.id;
  std::vector<std::uint64_t> parts{prepared.id};
  for (const NodeFilter::Check& check : filter.checks_)
    parts.push_back(2 * check.counter->id() + (check.matches_itself ? 1 : 0));
  for (const Attachment& each : filter.attachments_) parts.push_back(absl::Hash<Attachment>()(each));
  return kind_of(std::move(parts));
}

std::uint64_t ConstraintIndex::kind_of(std::vector<std::uint64_t> parts) {
  if (kinds_.size() >= max_remembered_kinds) kinds_.clear();
  std::uint64_t& kind = kinds_[std::move(parts)];
  if (kind == 0) kind = ++last_kind_;
  return kind;
}

}  // namespace troupe
