#include "actors/partition/why/survey.hpp"

#include <algorithm>
#include <functional>

namespace troupe {
namespace {

bool differ(const ReasonPtr& before, const ReasonPtr& after) {
  return before && after ? !have_one_cause(*before, *after) : before != after;
}

// Only a shim that sends traits has a place for the reasons, and the nodes' counts in them are dear.
bool has_traits(const ApplicationOffer& offer) {
  const AskChunks& asks = offer.groups.empty() ? offer.asks[Step::Ordinary] : offer.groups.front().held;
  return !asks.empty() && asks.front()->items.front().ask->traits != nullptr;
}

// Without traits, only limits and required nodes are reported, and most applications can have to do with neither.
bool may_have_news(const ApplicationEntry& application) {
  const ApplicationOffer& offer = *application.offer;
  if (offer.priorities.empty()) return false;
  bool is_limited = !application.charges.allowances.empty();
  for (const QueueEntry* queue = application.queue; queue != nullptr; queue = queue->parent) {
    is_limited |= queue->offer->quota.max_applications > 0 || !offer.books.pending.within(queue->offer->headroom);
  }
  return is_limited || offer.summary.any_requires_node || has_traits(offer);
}

}  // namespace

void Survey::note_change(Time now) {
  if (next_pass_ == never) next_pass_ = std::max(now + first_delay, last_pass_ + pass_interval);
}

void Survey::note_grant(const ApplicationEntry& application, const AskPtr& ask) {
  if (records_.empty()) return;
  const auto record = records_.find(application.id);
  if (record == records_.end()) return;
  if (record->second.gate) news_.push_back({application.subject, nullptr, std::exchange(record->second.gate, nullptr)});
  if (auto known = record->second.asks.extract(ask->id)) news_.push_back({application.subject, ask, known.mapped()});
}

void Survey::run(Directory& directory, Time now, std::vector<Notice>& notices) {
  if (deadline() > now) return;
  if (queue_.empty()) begin_pass(directory, now);
  Explainer terse(directory, now, 0);
  Explainer counting(directory, now, counted_classes_a_slice);
  for (std::size_t seen = 0; !queue_.empty() && seen < asks_a_slice && counting.can_count(); queue_.pop_back()) {
    const ApplicationEntry* application = directory.applications.find(queue_.back());
    if (application != nullptr)
      seen += 1 + look_at(*application, has_traits(*application->offer) ? counting : terse, notices);
  }
  next_slice_ = now + slice_interval;
}

void Survey::begin_pass(const Directory& directory, Time now) {
  last_pass_ = now;
  next_pass_ = never;
  for (const auto& [id, application] : directory.applications.by_id()) {
    if (may_have_news(application) || records_.contains(id)) queue_.push_back(id);
  }
  std::sort(queue_.begin(), queue_.end(), std::greater{});
}

// Returns the number of its asks.
std::size_t Survey::look_at(const ApplicationEntry& application, Explainer& explainer, std::vector<Notice>& notices) {
  Record before;
  if (auto known = records_.extract(application.id)) before = std::move(known.mapped());
  Record after;
  if (!application.offer->asks[Step::Ordinary].empty()) after.gate = explainer.gate_of(application);
  if (differ(before.gate, after.gate)) news_.push_back({application.subject, nullptr, before.gate, after.gate});

  std::size_t asks = 0;
  explainer.visit_asks(application, [&](const WaitingAsk& waiting, const ReasonPtr& reason) {
    ++asks;
    const AskPtr& ask = waiting.ask;
    const bool is_told = ask->traits && reason->code != Reason::Code::Next;
    const bool lacks_its_node = reason->code == Reason::Code::NoRoom && !ask->required_node.empty();
    const ReasonPtr noted = is_told || reason->is_quota() || lacks_its_node ? reason : nullptr;
    const auto known = before.asks.find(ask->id);
    const ReasonPtr earlier = known == before.asks.end() ? nullptr : known->second;
    if (noted) after.asks.emplace(ask->id, noted);
    if (!differ(earlier, noted)) return;
    news_.push_back({application.subject, ask, earlier, noted});
    if (is_told) notices.emplace_back(AskWaits{ask, reason});
  });
  if (after.gate || !after.asks.empty()) records_.emplace(application.id, std::move(after));
  return asks;
}

}  // namespace troupe
