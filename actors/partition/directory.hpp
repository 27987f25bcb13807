#pragma once

#include <memory>

#include "actors/partition/application_directory.hpp"
#include "actors/partition/constraints/neighbourhood.hpp"
#include "actors/partition/history.hpp"
#include "actors/partition/journal.hpp"
#include "actors/partition/node_index.hpp"
#include "actors/partition/queue_directory.hpp"

namespace troupe {

// All that a partition knows of the other actors, and has yet to tell.
struct Directory {
  std::shared_ptr<const PartitionConfig> config;
  Journal journal;
  Time started;
  NodeIndex nodes;
  Neighbourhood neighbourhood;
  QueueDirectory queues;
  ApplicationDirectory applications;
  // Apart, so that a client that is refused again and again cannot push out the finished ones.
  History finished;
  History rejected;
};

}  // namespace troupe
