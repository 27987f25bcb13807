#include "runtime/kubernetes/access/team_reviewer.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

namespace troupe::kube {
namespace {

AccessDecision still_searching() {
  return {AccessDecision::Outcome::Unavailable, "the namespaces in which this user may list pods are not yet known"};
}

}  // namespace

void TeamReviewer::add_space(const std::string& name) {
  if (!spaces_.contains(name)) spaces_[name] = ++newest_space_;
}

void TeamReviewer::remove_space(const std::string& name) { spaces_.erase(name); }

void TeamReviewer::check(const ReviewedUser& user, OnAccessDecision on_decision) {
  const SearchPtr search = knows_spaces_ && waiting_ < max_waiting ? search_for(user) : nullptr;
  if (!search || (search->is_settled() && !plan(*search))) {
    on_decision(still_searching());
    return;
  }
  if (search->is_settled()) {
    on_decision(decision_on(*search));
  } else {
    wait(search, std::move(on_decision));
  }
  go_on(search);
}

// Makes room by forgetting an idle user, and first one without rights. Null if there is none.
TeamReviewer::SearchPtr TeamReviewer::search_for(const ReviewedUser& user) {
  const std::string identity = identity_of(user);
  if (!searches_.contains(identity) && searches_.size() >= max_users) {
    const auto worth = [](const auto& each) {
      const Search& search = *each.second;
      return std::tuple(search.has_turn || !search.waiting.empty(), !search.grants.empty(), search.last_asked);
    };
    const auto least = std::ranges::min_element(searches_, {}, worth);
    if (std::get<0>(worth(*least))) return nullptr;
    searches_.erase(least);
  }
  SearchPtr& search = searches_[identity];
  if (!search) search = std::make_shared<Search>(Search{user, identity});
  search->last_asked = io_.now();
  return search;
}

// Queues the reviews that are due. Returns false if a long search is needed, and too many are under way.
bool TeamReviewer::plan(Search& search) {
  const Instant now = io_.now();
  if (now >= search.all_spaces_due) {
    search.urgent.emplace_back();
    return true;
  }
  if (search.grants.contains("")) return true;
  const bool is_new = search.newest_space == 0;
  const bool is_large = spaces_.size() > few_spaces;
  bool repeats_refusals = now >= search.refusals_due && search.later.empty();
  if (is_large && (is_new || repeats_refusals) &&
      std::cmp_greater_equal(std::ranges::count_if(turns_, &Search::is_long), max_long_searches)) {
    if (is_new) return false;
    repeats_refusals = false;
  }
  for (const auto& [space, expiry] : search.grants) {
    if (now >= expiry) search.urgent.push_back(space);
  }
  if (!repeats_refusals && search.newest_space == newest_space_) return true;
  for (const auto& [space, serial] : spaces_) {
    if (serial > search.newest_space) {
      search.urgent.push_back(space);
    } else if (repeats_refusals && !search.grants.contains(space)) {
      (is_large ? search.later : search.urgent).push_back(space);
    }
  }
  search.newest_space = newest_space_;
  if (repeats_refusals) {
    search.refusals_due =
        now + std::max<Instant::duration>(least_refusal_lifetime, refusal_lifetime_per_space * std::ssize(spaces_));
  }
  return true;
}

void TeamReviewer::wait(const SearchPtr& search, OnAccessDecision on_decision) {
  const std::uint64_t number = next_waiter_++;
  search->waiting[number] = std::move(on_decision);
  ++waiting_;
  io_.after(longest_wait, [this, kept = std::weak_ptr(search), number] {
    const SearchPtr open = kept.lock();
    if (!open || !open->waiting.contains(number)) return;
    --waiting_;
    open->waiting.extract(number).mapped()(still_searching());
  });
}

void TeamReviewer::go_on(const SearchPtr& search) {
  if (!search->has_turn && !(search->urgent.empty() && search->later.empty())) {
    search->has_turn = true;
    turns_.push_back(search);
  }
  send_more();
}

void TeamReviewer::send_more() {
  while (!turns_.empty() && in_flight_ < max_in_flight && !is_pausing_) {
    const SearchPtr search = turns_.front();
    const bool is_urgent = !search->urgent.empty();
    std::deque<std::string>& queue = is_urgent ? search->urgent : search->later;
    if (queue.empty()) {
      search->has_turn = false;
      turns_.pop_front();
      continue;
    }
    if (!rate_.take(io_.now())) {
      is_pausing_ = true;
      io_.after(std::chrono::milliseconds(100), [this] {
        is_pausing_ = false;
        send_more();
      });
      return;
    }
    turns_.pop_front();
    turns_.push_back(search);
    const std::string space = std::move(queue.front());
    queue.pop_front();
    ++in_flight_;
    if (is_urgent) ++search->urgent_in_flight;
    io_.send(pod_list_review(search->user, space), [this, search, space, is_urgent](const Answer& answer) {
      --in_flight_;
      if (is_urgent) --search->urgent_in_flight;
      take(search, space, is_urgent, answer);
      send_more();
    });
  }
}

void TeamReviewer::take(const SearchPtr& search, const std::string& space, bool is_urgent, const Answer& answer) {
  const std::optional<bool> allowed = permission_in(answer);
  if (!allowed) {
    // The search rests until the user's next request, so that a failing API server is not asked in a loop.
    (is_urgent ? search->urgent : search->later).push_front(space);
    std::erase(turns_, search);
    search->has_turn = false;
    answer_all(*search, still_searching());
    return;
  }
  const Instant now = io_.now();
  if (*allowed != search->grants.contains(space)) search->member = nullptr;
  if (*allowed) {
    search->grants[space] = now + grant_lifetime;
  } else {
    search->grants.erase(space);
  }
  if (space.empty()) {
    search->all_spaces_due = now + (*allowed ? grant_lifetime : least_refusal_lifetime);
  }
  if (!search->is_settled() || search->waiting.empty()) return;
  // The namespaces are reviewed only once all at once are refused. And grants may have expired during a long search.
  const bool has_expired = std::ranges::any_of(search->grants, [&](const auto& each) { return now >= each.second; });
  if ((space.empty() || has_expired) && !plan(*search)) answer_all(*search, still_searching());
  if (search->is_settled()) answer_all(*search, decision_on(*search));
  go_on(search);
}

void TeamReviewer::answer_all(Search& search, const AccessDecision& decision) {
  waiting_ -= search.waiting.size();
  for (const auto& [number, on_decision] : std::exchange(search.waiting, {})) on_decision(decision);
}

AccessDecision TeamReviewer::decision_on(Search& search) {
  if (search.grants.empty()) return {AccessDecision::Outcome::Forbidden};
  if (!search.member) {
    TeamMember member{.has_all_spaces = search.grants.contains(""), .identity = search.identity};
    for (const auto& [space, expiry] : search.grants) {
      if (!member.has_all_spaces) member.spaces.insert(space);
    }
    search.member = std::make_shared<const TeamMember>(std::move(member));
  }
  return {.outcome = AccessDecision::Outcome::Allowed, .member = search.member};
}

}  // namespace troupe::kube
