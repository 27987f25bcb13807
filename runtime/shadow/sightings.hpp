#pragma once

#include <optional>
#include <vector>

#include "messages/offers.hpp"
#include "runtime/kubernetes/config_maps/map_pair.hpp"
#include "runtime/shadow/differences.hpp"
#include "runtime/shadow/incumbent.hpp"
#include "runtime/what_if/outcome.hpp"

namespace troupe::shadow {

// The cluster at one moment, as both schedulers see it.
struct Look {
  what_if::Outcome outcome;  // of Troupe taking over now, with the running pods listed
  std::vector<QueueOfferPtr> queues;
  std::vector<kube::MapFinding> settings;
  std::optional<Incumbent> incumbent;
};

std::vector<Sighting> sightings_in(const Look& look);

}  // namespace troupe::shadow
