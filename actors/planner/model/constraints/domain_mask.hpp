#pragma once

#include <cstdint>
#include <vector>

namespace troupe {

// A set of domains, one bit each, for topologies with few domains, such as zones. It lets a search skip a whole domain
// at once. Two domains may share a bit, so a node that matches must still be checked.
using DomainMask = std::uint64_t;

inline constexpr DomainMask all_domains = ~DomainMask{0};

// The last bits stand for the nodes' sets of flavors, and the others for the domains of topologies. With this modulus,
// up to twelve sets of one flavor each, and the empty set, get bits of their own.
inline constexpr unsigned flavor_bits = 13;
inline constexpr DomainMask topology_domains = all_domains >> flavor_bits;

constexpr DomainMask bit_for_flavors(std::uint64_t set) { return (topology_domains + 1) << (set % flavor_bits); }

// The domains that each node is in.
struct NodeMasks {
  std::uint64_t version = 0;
  std::vector<DomainMask> by_slot;

  // A node with no bits of its own matches every search.
  DomainMask operator[](std::size_t slot) const {
    return slot < by_slot.size() && by_slot[slot] != 0 ? by_slot[slot] : all_domains;
  }
};

}  // namespace troupe
