#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include <absl/container/btree_map.h>

#include "runtime/history/batch.hpp"
#include "runtime/history/retention.hpp"

namespace troupe::history {

// The usage that has been counted and is not yet stored.
class Ledger {
 public:
  // The usage of one user and namespace in one queue: amounts times seconds, by type and by the minute's start.
  using Account = absl::btree_map<std::pair<ResourceType, std::int64_t>, double>;

  explicit Ledger(const Retention& retention) : retention_(retention) {}

  std::shared_ptr<Account> account_of(const Run& run);
  void count(Account& account, const Resources& held, Time from, Time to);
  std::size_t size() const { return size_; }
  // Makes room by giving up the minutes: each hour's usage then counts in its first.
  void coarsen();
  void move_to(Batch& batch, Time now);

 private:
  using Owner = std::tuple<std::string, std::string, std::string, std::string>;  // partition, queue, user, namespace

  Retention retention_;
  std::map<Owner, std::shared_ptr<Account>, std::less<>> accounts_;
  std::size_t size_ = 0;
};

}  // namespace troupe::history
