#include "actors/partition/constraints/tallies.hpp"

#include <algorithm>

namespace troupe {

std::shared_ptr<Tally> Tallies::get(Census census) {
  if (const auto known = by_census_.find(census); known != by_census_.end()) return known->second;
  if (by_census_.size() >= next_sweep_) drop_unused();
  std::shared_ptr<Topology>& topology = topologies_[census.field.topology];
  if (!topology) {
    topology = std::make_shared<Topology>(census.field.topology, hosts_);
    marks_are_stale_ = true;
  }
  auto tally = std::make_shared<Tally>(census, topology, ++last_id_);
  for (const Lodger* lodger : index_.add(*tally, hosts_)) {
    if (tally->counts(*lodger, hosts_[lodger->node])) tally->count(lodger->node, 1);
  }
  return by_census_[std::move(census)] = tally;
}

void Tallies::drop_unused() {
  absl::erase_if(by_census_, [&](const auto& entry) {
    const bool unused = entry.second.use_count() == 1;
    if (unused) index_.remove(*entry.second);
    return unused;
  });
  std::erase_if(topologies_, [](const auto& entry) { return entry.second.use_count() == 1; });
  domain_counts_.clear();
  next_sweep_ = 2 * by_census_.size() + 64;
}

std::vector<Tally*> Tallies::repelling(const Traits& traits) const {
  std::vector<Tally*> found;
  index_.visit_tallies(traits, [&](Tally& tally) {
    if (tally.rule() == NodeRule::OthersAntiAffinity && tally.total() > 0 && tally.census().matches(traits)) {
      found.push_back(&tally);
    }
  });
  std::sort(found.begin(), found.end(), [](const Tally* left, const Tally* right) { return left->id() < right->id(); });
  return found;
}

std::size_t Tallies::count_domains(Tally& spread) {
  const Field& field = spread.census().field;
  const auto [known, is_new] = domain_counts_.try_emplace(field);
  if (is_new) {
    absl::flat_hash_set<Domain> domains;
    for (const Host& host : hosts_) {
      if (host.node && field.includes(host)) domains.insert(spread.domain_of(host.node->slot));
    }
    known->second = domains.size();
  }
  spread.set_domains(known->second);
  return known->second;
}

const Marking& Tallies::marking() {
  if (std::exchange(marks_are_stale_, false)) {
    ++marking_.version;
    marking_.by_slot.assign(hosts_.size(), 0);
    Marks next = 1;
    for (const auto& [key, topology] : topologies_) topology->mark(marking_.by_slot, next);
  }
  return marking_;
}

bool Tallies::add(Lodger& lodger) {
  for (const PeerTerm& term : lodger.traits->constraints->anti_affinity) {
    auto tally = get({NodeRule::OthersAntiAffinity, {term}, {term.topology}});
    auto& repels = lodger.repels;
    if (std::find(repels.begin(), repels.end(), tally) == repels.end()) repels.push_back(std::move(tally));
  }
  index_.add(lodger);
  return count(lodger, 1);
}

bool Tallies::remove(const Lodger& lodger) {
  index_.remove(lodger);
  return count(lodger, -1);
}

bool Tallies::count(const Lodger& lodger, int sign) {
  bool eased = false;
  const auto count_in = [&](Tally& tally) {
    eased |= tally.count(lodger.node, sign) && waking_ && tally.take_awaited();
  };
  for (const auto& tally : lodger.repels) count_in(*tally);
  index_.visit_tallies(*lodger.traits, [&](Tally& tally) {
    if (tally.rule() != NodeRule::OthersAntiAffinity && tally.counts(lodger, hosts_[lodger.node])) count_in(tally);
  });
  return eased;
}

void Tallies::note_node(NodeSlot slot) {
  for (const auto& [key, topology] : topologies_) topology->update(slot, hosts_[slot]);
  marks_are_stale_ = true;
  domain_counts_.clear();
}

}  // namespace troupe
