#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "messages/ids.hpp"
#include "messages/shape.hpp"
#include "messages/time.hpp"

namespace troupe {

// Remembers the searches for victims that failed, so that equal asks do not repeat them. All are forgotten together,
// once something has changed and a pause has passed. It also rations the searches that visit many nodes in vain.
class FailedPreemptions {
 public:
  static constexpr Duration pause = std::chrono::seconds(1);
  // So many nodes any search may visit in vain, without taking a turn.
  static constexpr std::size_t free_visits = 16;

  struct Key {
    QueueId leaf{};
    Shape shape;
    std::int32_t priority = 0;
    std::uint64_t kind = 0;  // of the filter
    AskId own{};             // set if the answer holds for only this ask, or its gang
    std::size_t choice = 0;  // of flavors, from 1, if a gang has several

    bool operator==(const Key&) const = default;
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, const Key& key) {  // NOLINT(readability-identifier-naming)
      return Hash::combine(std::move(hash), key.leaf, key.shape, key.priority, key.kind, key.own, key.choice);
    }
  };

  bool contains(const Key& key) const { return failures_.contains(key); }

  // From `outdated` on, time alone may change the outcome.
  void add(const Key& key, Time now, Time outdated) {
    note_failure(now, outdated);
    failures_.insert(key);
  }

  // The application's plan has failed as soon as it was made. It pauses, as it might make the same one again.
  void rest(ApplicationId application, Time now) {
    note_failure(now, now);
    resting_.insert(application);
  }
  bool is_resting(ApplicationId application) const { return resting_.contains(application); }

  void note_change() {
    if (since_ != never) outdated_ = Time::min();
  }

  // When the failures are to be forgotten.
  Time deadline() const { return outdated_ == never ? never : std::max(outdated_, since_ + pause); }

  void clear() {
    failures_.clear();
    resting_.clear();
    since_ = outdated_ = never;
    if (!std::exchange(any_lacked_credit_, false)) had_their_turn_.clear();
  }

  // Whether the search may go on beyond its free visits. While credit is short, none gets a second turn until all have
  // had their first.
  bool take_turn(const Key& key, Time now) {
    const bool has_credit = paid_until_ - credit <= now;
    if (has_credit && had_their_turn_.insert(key).second) return true;
    any_lacked_credit_ |= !had_their_turn_.contains(key);
    add(key, now, now);
    return false;
  }

  // A search that succeeded leaves its turn to equal asks.
  void give_turn_back(const Key& key) { had_their_turn_.erase(key); }

  void pay(std::size_t visits, Time now) {
    if (visits > free_visits) paid_until_ = std::max(paid_until_, now) + price * static_cast<std::int64_t>(visits);
  }

 private:
  static constexpr Duration price = std::chrono::microseconds(10);  // of a visit
  static constexpr Duration credit = std::chrono::seconds(1);

  void note_failure(Time now, Time outdated) {
    since_ = std::min(since_, now);
    outdated_ = std::min(outdated_, outdated);
  }

  absl::flat_hash_set<Key> failures_;
  absl::flat_hash_set<ApplicationId> resting_;
  Time since_ = never;  // the first failure
  Time outdated_ = never;
  Time paid_until_;
  absl::flat_hash_set<Key> had_their_turn_;
  bool any_lacked_credit_ = false;
};

}  // namespace troupe
