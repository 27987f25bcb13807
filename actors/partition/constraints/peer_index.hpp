#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "actors/partition/constraints/tally.hpp"

namespace troupe {

// Brings lodgers and tallies together without comparing each with all the others. A tally is filed under one label
// that its peers must have, or under their scope, and lodgers are filed under the labels that tallies have chosen.
class PeerIndex {
 public:
  void add(const Lodger& lodger);
  void remove(const Lodger& lodger);
  // Returns the lodgers that it may count.
  std::vector<const Lodger*> add(Tally& tally, const Hosts& hosts);
  void remove(Tally& tally);

  // Every tally whose census may match.
  void visit_tallies(const Traits& traits, absl::FunctionRef<void(Tally&)> visit) const;

 private:
  struct Anchor {
    std::string key;  // empty: the scope
    std::vector<std::string> values;
  };
  struct Bucket {
    absl::flat_hash_set<const Lodger*> lodgers;
    absl::flat_hash_set<Tally*> tallies;
  };
  struct Shelf {
    absl::flat_hash_map<std::string, Bucket> by_value;
    std::size_t tallies = 0;
  };

  std::optional<Anchor> least_crowded_anchor(const Census& census) const;
  Shelf& shelf_for(const std::string& key, const Hosts& hosts);

  absl::flat_hash_map<std::string, Shelf> shelves_;
  absl::flat_hash_map<const Tally*, Anchor> anchors_;
  absl::flat_hash_set<Tally*> unanchored_;
};

}  // namespace troupe
