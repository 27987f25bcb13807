#include "actors/partition/constraints/neighbourhood.hpp"

namespace troupe {
namespace {

// Of which a node has only so many.
bool takes_a_place(const Traits& traits) { return !traits.constraints->ports.empty() || !traits.attachments.empty(); }

}  // namespace

Neighbourhood::Trial::~Trial() {
  for (const auto& [slot, ask] : residents_) neighbourhood_.put(slot, {ask});
  neighbourhood_.tallies_.set_waking(true);
  neighbourhood_.loosened_ = loosened_;
}

void Neighbourhood::Trial::put(NodeSlot slot, const Ask& ask) {
  if (!ask.traits) return;
  neighbourhood_.put(slot, {ask.id, ask.traits});
  residents_.emplace_back(slot, ask.id);
}

void Neighbourhood::put_node(const NodeRef& node, const NodeTraitsPtr& traits) {
  static const auto no_traits = std::make_shared<const NodeTraits>();
  const NodeTraitsPtr& wanted = traits ? traits : no_traits;
  if (node->slot >= hosts_.size()) hosts_.resize(node->slot + 1);
  if (hosts_[node->slot].traits != wanted) change_node(node->slot, node, wanted);
}

void Neighbourhood::remove_node(NodeSlot slot) {
  if (slot >= hosts_.size()) return;
  while (!hosts_[slot].lodgers.empty()) put(slot, {hosts_[slot].lodgers.back()->ask});
  change_node(slot, nullptr, nullptr);
}

void Neighbourhood::change_node(NodeSlot slot, NodeRef node, NodeTraitsPtr traits) {
  Host& host = hosts_[slot];
  for (const auto& lodger : host.lodgers) tallies_.count(*lodger, -1);
  host.node = std::move(node);
  host.traits = std::move(traits);
  tallies_.note_node(slot);
  for (const auto& lodger : host.lodgers) tallies_.count(*lodger, 1);
  for (const auto& [needs, answers] : answers_) {
    if (slot < answers->size()) (*answers)[slot] = {};
  }
  ++node_changes_;
  loosened_ = true;
}

void Neighbourhood::put(NodeSlot slot, Resident resident) {
  Host& host = hosts_[slot];
  if (Lodger* known = host.find(resident.ask)) {
    known->leaving = resident.leaving;
    if (known->traits == resident.traits) return;
    if (takes_a_place(*known->traits)) {
      ++places_freed_;
      loosened_ = true;
    }
    loosened_ |= tallies_.remove(*known);
    std::erase_if(host.lodgers, [&](const auto& each) { return each.get() == known; });
  }
  if (!resident.traits) return;
  auto lodger = std::make_unique<Lodger>(Lodger{std::move(resident), slot});
  loosened_ |= tallies_.add(*lodger);
  host.lodgers.push_back(std::move(lodger));
}

void Neighbourhood::mark_leaving(NodeSlot slot, AskId ask) {
  if (Lodger* lodger = hosts_[slot].find(ask)) lodger->leaving = true;
}

NodeFilter Neighbourhood::filter_for(const Traits& traits) {
  const Constraints& constraints = *traits.constraints;
  const Prepared& prepared = prepare(traits.constraints);
  NodeFilter filter;
  filter.constraints_ = &constraints;
  filter.attachments_ = traits.attachments;
  filter.hosts_ = &hosts_;
  filter.answers_ = answers_for(constraints.node);
  for (const auto& tally : prepared.tallies) filter.checks_.push_back({tally.get(), tally->census().matches(traits)});
  for (std::size_t index = 0; index < constraints.spreads.size(); ++index) {
    NodeFilter::Check& check = filter.checks_[index];
    check.spread = &constraints.spreads[index];
    check.too_few_domains = std::cmp_less(tallies_.count_domains(*check.tally), check.spread->min_domains);
  }
  for (Tally* repelling : tallies_.repelling(traits)) filter.checks_.push_back({repelling});
  if (!filter.checks_.empty()) filter.marking_ = &tallies_.marking();

  filter.kind_ = kind_of(prepared, filter);
  filter.version_ = (takes_a_place(traits) ? places_freed_ : 0) + (constraints.spreads.empty() ? 0 : node_changes_);
  for (const NodeFilter::Check& check : filter.checks_) filter.version_ += check.tally->version();
  return filter;
}

const Neighbourhood::Prepared& Neighbourhood::prepare(const ConstraintsPtr& constraints) {
  if (prepared_.size() >= next_sweep_) {
    absl::erase_if(prepared_, [](const auto& entry) { return entry.second.constraints.expired(); });
    next_sweep_ = 2 * prepared_.size() + 64;
  }
  Prepared& prepared = prepared_[constraints.get()];
  if (prepared.constraints.expired()) {
    prepared = {constraints, ++last_kind_};
    for (Census& census : censuses_of(*constraints)) prepared.tallies.push_back(tallies_.get(std::move(census)));
  }
  return prepared;
}

std::shared_ptr<NodeAnswers> Neighbourhood::answers_for(const NodeNeeds& needs) {
  if (answers_.size() > max_remembered_needs) answers_.clear();
  std::shared_ptr<NodeAnswers>& answers = answers_[needs];
  if (!answers) answers = std::make_shared<NodeAnswers>();
  answers->resize(hosts_.size());
  return answers;
}

std::uint64_t Neighbourhood::kind_of(const Prepared& prepared, const NodeFilter& filter) {
  if (filter.checks_.empty() && filter.attachments_.empty()) return prepared.id;
  std::vector<std::uint64_t> parts{prepared.id};
  for (const NodeFilter::Check& check : filter.checks_)
    parts.push_back(2 * check.tally->id() + (check.matches_itself ? 1 : 0));
  for (const Attachment& each : filter.attachments_) parts.push_back(absl::Hash<Attachment>()(each));
  if (kinds_.size() >= max_remembered_kinds) kinds_.clear();
  std::uint64_t& kind = kinds_[std::move(parts)];
  if (kind == 0) kind = ++last_kind_;
  return kind;
}

}  // namespace troupe
