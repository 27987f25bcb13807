#include "runtime/engine/past_use_saver.hpp"

#include "runtime/records/past_use_text.hpp"

namespace troupe {
namespace {

constexpr Duration shortest_save_interval = std::chrono::seconds(2);
constexpr Duration longest_save_interval = std::chrono::minutes(1);
constexpr Duration steady_save_interval = std::chrono::seconds(30);
constexpr std::size_t bytes_for_each_second = 10'000;

struct Activity {
  Time last_change;
  bool has_use = false;

  void add(const PastUse& use) {
    last_change = std::max(last_change, use.as_of);
    has_use |= !use.current.empty();
  }
};

Activity activity_in(const PastUseTables& tables) {
  Activity activity;
  for (const auto& [partition, table] : tables) {
    for (const auto& [path, past] : table) {
      activity.add(past->own);
      for (const auto& chunk : past->users) {
        for (const UserPastPtr& each : chunk->items) activity.add(each->use);
      }
    }
  }
  return activity;
}

}  // namespace

std::optional<std::string> PastUseSaver::take_due(bool at_once) {
  const Time now = gateway_.core().now();
  if (!at_once && now < saved_ + interval_) return std::nullopt;
  const PastUseTables tables = gateway_.past_use();
  if (tables.empty()) return std::nullopt;
  const Activity activity = activity_in(tables);
  const bool is_steady_due = activity.has_use && saved_ + steady_save_interval <= now;
  if (!at_once && activity.last_change <= saved_ && !is_steady_due) return std::nullopt;
  std::string text = past_use_text(tables, now);
  saved_ = now;
  interval_ = std::min(shortest_save_interval + std::chrono::seconds(text.size() / bytes_for_each_second),
                       longest_save_interval);
  return text;
}

PastUseThread::PastUseThread(const Gateway& gateway, std::function<void(const std::string&)> save)
    : thread_([this, saver = PastUseSaver(gateway), save = std::move(save)](const std::stop_token& stop) mutable {
        std::unique_lock lock(mutex_);
        while (!stopped_.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
          if (const auto text = saver.take_due()) save(*text);
        }
      }) {}

}  // namespace troupe
