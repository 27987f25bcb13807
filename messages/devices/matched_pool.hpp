#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "messages/devices/device_needs.hpp"

// What the owner of a pool has found out about it. A node owns its own pools, and the partition those that several
// nodes reach.
namespace troupe {

enum class DeviceVerdict : std::uint8_t { No, Yes, Error };

// What one query says of each device of a pool.
struct PoolMatch {
  absl::InlinedVector<DeviceVerdict, 16> verdicts;
  std::shared_ptr<const std::string> error;  // the first
};

// The queries in use, numbered in the order in which they came.
struct QueryList {
  std::vector<std::pair<std::uint64_t, DeviceQuery>> numbered;

  std::uint64_t last_number() const { return numbered.empty() ? 0 : numbered.back().first; }
};

// A pool, with the devices that each query matches.
class MatchedPool {
 public:
  using Matches = absl::flat_hash_map<std::uint64_t, PoolMatch>;  // by the query's ID

  explicit MatchedPool(DevicePoolPtr pool);
  MatchedPool(const MatchedPool& like, Matches matches);

  const DevicePool& pool() const { return *pool_; }
  // Null if every verdict is No.
  const PoolMatch* match_of(const DeviceQuery& query) const;
  // The device's place in the pool.
  std::optional<std::size_t> find(std::string_view device) const;
  // The queries that fail on some device.
  const std::vector<std::uint64_t>& failing() const { return failing_; }

 private:
  using Places = absl::flat_hash_map<std::string_view, std::size_t>;

  DevicePoolPtr pool_;
  std::shared_ptr<const Places> places_;
  Matches matches_;
  std::vector<std::uint64_t> failing_;
};

using MatchedPoolPtr = std::shared_ptr<const MatchedPool>;

// Evaluates each query once on the devices of one pool.
class PoolMatcher {
 public:
  explicit PoolMatcher(DevicePoolPtr pool) : matched_(std::make_shared<const MatchedPool>(std::move(pool))) {}

  // Returns whether `matched` has changed, which it does only if a new query matches or fails on some device.
  bool catch_up(const QueryList& queries);
  const MatchedPoolPtr& matched() const { return matched_; }

 private:
  MatchedPoolPtr matched_;
  std::uint64_t last_number_ = 0;
};

}  // namespace troupe
