#include "actors/partition/constraints/peer_index.hpp"

#include <algorithm>

namespace troupe {
namespace {

const std::string* value_under(const std::string& key, const Traits& traits) {
  return key.empty() ? &traits.scope : find_label(traits.labels, key);
}

template <class Buckets, class Edit>
void take_from(Buckets& buckets, const std::string& value, const Edit& edit) {
  const auto bucket = buckets.find(value);
  edit(bucket->second);
  if (bucket->second.lodgers.empty() && bucket->second.tallies.empty()) buckets.erase(bucket);
}

}  // namespace

void PeerIndex::add(const Lodger& lodger) {
  for (auto& [key, shelf] : shelves_) {
    if (const std::string* value = value_under(key, *lodger.traits)) shelf.by_value[*value].lodgers.insert(&lodger);
  }
}

void PeerIndex::remove(const Lodger& lodger) {
  for (auto& [key, shelf] : shelves_) {
    if (const std::string* value = value_under(key, *lodger.traits)) {
      take_from(shelf.by_value, *value, [&](Bucket& bucket) { bucket.lodgers.erase(&lodger); });
    }
  }
}

std::vector<const Lodger*> PeerIndex::add(Tally& tally, const Hosts& hosts) {
  std::vector<const Lodger*> lodgers;
  std::optional<Anchor> anchor = least_crowded_anchor(tally.census());
  if (!anchor) {
    unanchored_.insert(&tally);
    for (const Host& host : hosts) {
      for (const auto& lodger : host.lodgers) lodgers.push_back(lodger.get());
    }
    return lodgers;
  }
  std::vector<std::string>& values = anchor->values;
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  Shelf& shelf = shelf_for(anchor->key, hosts);
  ++shelf.tallies;
  for (const std::string& value : values) {
    Bucket& bucket = shelf.by_value[value];
    bucket.tallies.insert(&tally);
    lodgers.insert(lodgers.end(), bucket.lodgers.begin(), bucket.lodgers.end());
  }
  anchors_.emplace(&tally, std::move(*anchor));
  return lodgers;
}

void PeerIndex::remove(Tally& tally) {
  if (unanchored_.erase(&tally) > 0) return;
  const Anchor anchor = std::move(anchors_.extract(&tally).mapped());
  Shelf& shelf = shelves_.at(anchor.key);
  for (const std::string& value : anchor.values) {
    take_from(shelf.by_value, value, [&](Bucket& bucket) { bucket.tallies.erase(&tally); });
  }
  if (--shelf.tallies == 0) shelves_.erase(anchor.key);
}

void PeerIndex::visit_tallies(const Traits& traits, absl::FunctionRef<void(Tally&)> visit) const {
  for (Tally* tally : unanchored_) visit(*tally);
  for (const auto& [key, shelf] : shelves_) {
    const std::string* value = value_under(key, traits);
    const auto bucket = value == nullptr ? shelf.by_value.end() : shelf.by_value.find(*value);
    if (bucket == shelf.by_value.end()) continue;
    for (Tally* tally : bucket->second.tallies) visit(*tally);
  }
}

// Of `app=spark, job=17`, the second soon wins, as it is the one that other tallies do not share.
std::optional<PeerIndex::Anchor> PeerIndex::least_crowded_anchor(const Census& census) const {
  std::optional<Anchor> best;
  std::size_t least = 0;
  const auto consider = [&](const std::string& key, const std::vector<std::string>& values) {
    std::size_t crowd = 0;
    if (const auto shelf = shelves_.find(key); shelf != shelves_.end()) {
      for (const std::string& value : values) {
        const auto bucket = shelf->second.by_value.find(value);
        if (bucket != shelf->second.by_value.end())
          crowd += bucket->second.tallies.size() + bucket->second.lodgers.size();
      }
    }
    if (best && crowd >= least) return;
    best = {key, values};
    least = crowd;
  };
  for (const PeerTerm& term : census.all_of) {
    for (const Requirement& each : term.labels) {
      if (each.test == Requirement::Test::In && !each.key.empty()) consider(each.key, each.values);
    }
    if (!term.scope_labels) consider({}, term.scopes);
  }
  return best;
}

PeerIndex::Shelf& PeerIndex::shelf_for(const std::string& key, const Hosts& hosts) {
  const auto [known, is_new] = shelves_.try_emplace(key);
  Shelf& shelf = known->second;
  if (!is_new) return shelf;
  for (const Host& host : hosts) {
    for (const auto& lodger : host.lodgers) {
      if (const std::string* value = value_under(key, *lodger->traits))
        shelf.by_value[*value].lodgers.insert(lodger.get());
    }
  }
  return shelf;
}

}  // namespace troupe
