#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/http/access.hpp"
#include "runtime/kubernetes/access/review_io.hpp"
#include "runtime/kubernetes/access/reviews.hpp"

namespace troupe::kube {

// Finds the namespaces in which a user may list pods. Kubernetes answers that only for one namespace at a time, so the
// reviews are cached and paced, and users take turns. For one thread.
class TeamReviewer {
 public:
  using Instant = ReviewIo::Instant;

  // Refusals last longer in a larger cluster, so that one user costs the same few reviews a second in any.
  static constexpr std::chrono::seconds least_refusal_lifetime{5};
  static constexpr std::chrono::milliseconds refusal_lifetime_per_space{120};
  static constexpr std::chrono::seconds longest_wait{20};
  static constexpr std::size_t few_spaces = 100;  // no request waits while more refusals are reviewed again
  static constexpr std::size_t max_in_flight = 16;
  static constexpr std::size_t max_long_searches = 64;
  static constexpr std::size_t max_users = 1024;
  static constexpr std::size_t max_waiting = 1024;

  explicit TeamReviewer(ReviewIo io) : io_(std::move(io)) {}

  void add_space(const std::string& name);
  void remove_space(const std::string& name);
  void all_spaces_added() { knows_spaces_ = true; }

  // Allows the user as a team member, or forbids one who may list pods nowhere.
  void check(const ReviewedUser& user, OnAccessDecision on_decision);

 private:
  // All that is known of one user. The empty name stands for all namespaces at once.
  struct Search {
    ReviewedUser user;
    std::string identity;
    Instant last_asked;
    std::map<std::string, Instant> grants;  // with their expiry
    TeamMemberPtr member;                   // null if the grants have changed since
    Instant all_spaces_due;
    Instant refusals_due;
    std::uint64_t newest_space = 0;  // the serial up to which namespaces are reviewed or queued
    std::deque<std::string> urgent;  // requests wait for these
    std::deque<std::string> later;
    std::size_t urgent_in_flight = 0;
    bool has_turn = false;
    std::map<std::uint64_t, OnAccessDecision> waiting;

    bool is_settled() const { return urgent.empty() && urgent_in_flight == 0; }
    bool is_long() const { return urgent.size() + later.size() > few_spaces; }
  };
  using SearchPtr = std::shared_ptr<Search>;

  SearchPtr search_for(const ReviewedUser& user);
  bool plan(Search& search);
  void wait(const SearchPtr& search, OnAccessDecision on_decision);
  void go_on(const SearchPtr& search);
  void send_more();
  void take(const SearchPtr& search, const std::string& space, bool is_urgent, const Answer& answer);
  void answer_all(Search& search, const AccessDecision& decision);
  static AccessDecision decision_on(Search& search);

  ReviewIo io_;
  std::map<std::string, std::uint64_t> spaces_;  // with serials that rise
  std::uint64_t newest_space_ = 0;
  bool knows_spaces_ = false;
  std::map<std::string, SearchPtr> searches_;  // by identity
  std::deque<SearchPtr> turns_;
  ReviewRate rate_{.per_second = 500, .burst = 1000};
  bool is_pausing_ = false;
  std::size_t in_flight_ = 0;
  std::size_t waiting_ = 0;
  std::uint64_t next_waiter_ = 0;
};

}  // namespace troupe::kube
