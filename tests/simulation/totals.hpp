#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "messages/views.hpp"
#include "tests/simulation/ledger.hpp"

namespace troupe::simulation {

// A bound that applies to a job: a queue's own quota, or a limit there for the job's user or group.
struct Bound {
  using Account = std::pair<std::string, std::string>;  // the queue, and `user NAME`, `group NAME` or nothing

  Account account;
  const Resources* max = nullptr;
  std::uint64_t max_applications = 0;
};

// From the job's leaf up to the root.
std::vector<Bound> bounds_on(const Job& job, const Ledger& ledger);

// The ledger's allocations, summed.
struct Totals {
  Totals() = default;
  // The view supplies the flavored quota of asks that move away from their placeholders, which the wire never shows.
  Totals(const Ledger& ledger, const PartitionView& view);

  std::map<std::string, Resources> nodes;  // foreign ones too
  std::map<Bound::Account, Resources> accounts;
  std::map<std::string, std::uint64_t> running;  // by queue
};

// The value for `key`, or an empty one.
template <class Key, class Value>
const Value& at_or_empty(const std::map<Key, Value>& map, const std::type_identity_t<Key>& key) {
  static const Value empty{};
  const auto found = map.find(key);
  return found == map.end() ? empty : found->second;
}

}  // namespace troupe::simulation
