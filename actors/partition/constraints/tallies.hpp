#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/partition/constraints/peer_index.hpp"

namespace troupe {

// Every tally that is in use, kept up to date as lodgers come and go. Equal censuses share one.
class Tallies {
 public:
  explicit Tallies(const Hosts& hosts) : hosts_(hosts) {}

  std::shared_ptr<Tally> get(Census census);
  // Those of the anti-affinity terms of placed asks that these traits match, in a fixed order.
  std::vector<Tally*> repelling(const Traits& traits) const;
  // Brings a spread's number of domains up to date.
  std::size_t count_domains(Tally& spread);
  // Brings the marks of nodes and domains up to date.
  const Marking& marking();

  // These return whether an ask that waits for some tally may now pass. `add` comes before the host lists the lodger.
  bool add(Lodger& lodger);
  bool remove(const Lodger& lodger);
  bool count(const Lodger& lodger, int sign);
  void set_waking(bool waking) { waking_ = waking; }
  // The node has changed, and its lodgers are not counted just now.
  void note_node(NodeSlot slot);

 private:
  void drop_unused();

  const Hosts& hosts_;
  absl::flat_hash_map<Census, std::shared_ptr<Tally>> by_census_;
  std::map<std::string, std::shared_ptr<Topology>> topologies_;  // in order, so that marks stay as they are
  absl::flat_hash_map<Field, std::size_t> domain_counts_;
  PeerIndex index_;
  Marking marking_;
  bool marks_are_stale_ = true;
  std::uint64_t last_id_ = 0;
  std::size_t next_sweep_ = 0;
  bool waking_ = true;
};

}  // namespace troupe
