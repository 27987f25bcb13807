#include "actors/queue/user_ranking.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "messages/duration_text.hpp"

namespace troupe {
namespace {

constexpr Duration shortest_ranking_interval = std::chrono::seconds(1);
constexpr Duration longest_ranking_interval = std::chrono::minutes(1);
constexpr double most_half_lives = 64;  // keeps keys finite

}  // namespace

void UserRanking::begin(Duration half_life, Shape capacity, Time now) {
  now_ = now;
  capacity_ = std::move(capacity);
  if (std::exchange(half_life_, half_life) == half_life) return;
  for (auto& [name, user] : users_) {
    user.meter.set_half_life(half_life, now);
    relist(name, user);
  }
}

void UserRanking::resume(const QueuePast& saved) {
  for (const auto& chunk : saved.users) {
    for (const UserPastPtr& each : chunk->items) {
      User& user = user_named(each->user);
      user.meter.resume(each->use, now_);
      relist(each->user, user);
    }
  }
  has_newcomer_ = true;
}

UserRanking::User& UserRanking::user_named(const std::string& name) {
  const auto [known, is_new] = users_.try_emplace(name);
  if (is_new) known->second.meter.set_half_life(half_life_, now_);
  return known->second;
}

void UserRanking::exchange(const std::string& name, const ApplicationOffer& before, const ApplicationOffer& after,
                           bool reported) {
  User& user = user_named(name);
  const bool waited = user.waiting > 0;
  user.waiting = user.waiting + (after.is_in_line() ? 1 : 0) - (before.is_in_line() ? 1 : 0);
  const bool waits = user.waiting > 0;
  const bool use_changed = before.resources.allocated != after.resources.allocated;
  if (use_changed) {
    user.allocated += after.resources.allocated - before.resources.allocated;
    user.meter.update(user.allocated, reported, now_);
  }
  if (waits && !waited) {
    user.key =
        share_of(user) * std::exp2(std::min(in_seconds(now_ - keyed_) / in_seconds(half_life_), most_half_lives));
    waiting_.insert(&user);
    has_newcomer_ = true;
  } else if (waited && !waits) {
    waiting_.erase(&user);
  }
  if (use_changed || waits != waited) relist(name, user);
}

void UserRanking::relist(const std::string& name, User& user) {
  if (user.listed) listed_.erase(user.listed);
  user.listed = std::make_shared<const UserPast>(UserPast{name, user.meter.use(), user.waiting > 0});
  listed_.insert(user.listed);
}

bool UserRanking::rank() {
  if (users_.size() > 2 * users_after_drop_) drop_faded();
  if (!std::exchange(has_newcomer_, false) && now_ - ranked_ < shortest_ranking_interval) return false;
  ranked_ = now_;
  std::vector<std::pair<double, double>> keys_and_shares;
  keys_and_shares.reserve(waiting_.size());
  for (const User* user : waiting_) keys_and_shares.emplace_back(user->key, share_of(*user));
  std::ranges::sort(keys_and_shares);
  const auto disagree = [](const auto& left, const auto& right) {
    return left.first == right.first ? left.second != right.second : left.second >= right.second;
  };
  if (std::ranges::adjacent_find(keys_and_shares, disagree) == keys_and_shares.end()) return false;
  keyed_ = now_;
  for (User* user : waiting_) user->key = share_of(*user);
  return true;
}

void UserRanking::drop_faded() {
  for (auto each = users_.begin(); each != users_.end();) {
    const User& user = each->second;
    const bool has_faded = user.waiting == 0 && user.allocated.empty() && user.meter.use().has_faded(now_);
    if (has_faded && user.listed) listed_.erase(user.listed);
    has_faded ? users_.erase(each++) : void(++each);
  }
  users_after_drop_ = users_.size();
}

void UserRanking::fill(QueuePast& past) {
  past.users = listed_.snapshot();
  if (waiting_.size() < 2) return;
  past.next_ranking = ranked_ + std::clamp(half_life_ / 100, shortest_ranking_interval, longest_ranking_interval);
}

}  // namespace troupe
