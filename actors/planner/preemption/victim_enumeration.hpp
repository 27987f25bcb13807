#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {

// Tries the sets of candidates one by one. Taking them in order can fail where another set would do, as each victim
// uses up what its queue has borrowed, what its gang can spare or what its disruption budget allows.
class VictimChooser::Enumeration {
 public:
  Enumeration(VictimChooser& chooser, const Goal& goal) : chooser_(chooser), goal_(goal) {}

  // The cheapest set that it finds in a bounded number of steps. It leaves the draft and the chooser as they were.
  std::optional<VictimSet> find(std::span<Evictable* const> candidates);

 private:
  using Taken = std::uint64_t;  // a bit for each candidate

  static constexpr std::size_t max_candidates = 64;
  static constexpr std::size_t max_steps = 512;

  void extend(Taken taken, const Resources& left);
  void try_with(const Victim& victim, Taken taken, Resources left);
  bool has_no_needless_victim(const Resources& left) const;

  VictimChooser& chooser_;
  const Goal& goal_;
  std::vector<Evictable*> candidates_;
  absl::flat_hash_set<Taken> tried_;
  VictimSet path_;
  std::vector<Resources> freed_;  // by each victim of the path
  std::optional<VictimSet> best_;
};

}  // namespace troupe
