#include "runtime/history/ledger.hpp"

#include "messages/duration_text.hpp"

namespace troupe::history {
namespace {

std::int64_t start_of(Time time, std::int64_t grain) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count() / grain * grain;
}

}  // namespace

std::shared_ptr<Ledger::Account> Ledger::account_of(const Run& run) {
  std::shared_ptr<Account>& account = accounts_[{run.partition, run.queue, run.user, run.space}];
  if (!account) account = std::make_shared<Account>();
  return account;
}

// A long span, as after an outage, is cut only as finely as its parts will be kept.
void Ledger::count(Account& account, const Resources& held, Time from, Time to) {
  const std::size_t before = account.size();
  while (from < to) {
    std::int64_t grain = grains.front();
    for (const std::int64_t finer : grains) {
      if (start_of(from, grain) + grain > retention_.first_kept(finer, to)) grain = finer;
    }
    const std::int64_t start = start_of(from, grain);
    const Time end = std::min(to, Time(std::chrono::seconds(start + grain)));
    for (const auto& each : held) {
      if (each.amount() > 0) account[{each.type(), start}] += to_double(each.amount()) * in_seconds(end - from);
    }
    from = end;
  }
  size_ += account.size() - before;
}

void Ledger::coarsen() {
  size_ = 0;
  for (auto& [owner, account] : accounts_) {
    for (const auto& [key, seconds] : std::exchange(*account, {}))
      (*account)[{key.first, key.second / grains[1] * grains[1]}] += seconds;
    size_ += account->size();
  }
}

void Ledger::move_to(Batch& batch, Time now) {
  for (const auto& [owner, account] : accounts_) {
    const auto& [partition, queue, user, space] = owner;
    for (auto entry = account->begin(); entry != account->end();) {
      const ResourceType type = entry->first.first;
      const std::int64_t series = batch.add(Batch::Series{partition, queue, user, space, name_of(type)});
      absl::btree_map<std::pair<std::int64_t, std::int64_t>, double> rows;
      for (; entry != account->end() && entry->first.first == type; ++entry) {
        for (const std::int64_t grain : grains) rows[{grain, entry->first.second / grain * grain}] += entry->second;
      }
      for (const auto& [row, seconds] : rows) {
        if (row.second >= retention_.first_kept(row.first, now))
          batch.add_usage(row.first, row.second, series, seconds);
      }
    }
    account->clear();
  }
  std::erase_if(accounts_, [](const auto& each) { return each.second.use_count() == 1; });
  size_ = 0;
}

}  // namespace troupe::history
