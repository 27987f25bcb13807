#include "runtime/history/run_tracker.hpp"

#include <algorithm>

#include <absl/container/btree_map.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe::history {
namespace {

constexpr std::size_t max_stretches = 256;
constexpr std::size_t first_stretches_kept = 16;
constexpr std::size_t max_parts = 32;
constexpr std::size_t max_acts = 64;

using Kind = EventRecord::Kind;

bool is_at(std::span<const Record> records, std::size_t place, Kind kind, std::string_view key) {
  return place < records.size() && records[place].event.kind == kind && records[place].event.name == key;
}

std::string_view ending_of(Kind kind, ApplicationState state) {
  if (kind == Kind::AskDropped) return "withdrawn";
  if (kind == Kind::Replaced) return "replaced";
  if (kind == Kind::Lost) return "node-removed";
  if (kind == Kind::FailedToStart) return "failed-to-start";
  if (kind == Kind::Stopped) return "ended";
  if (kind == Kind::Preempted) return "preempted";
  return state == ApplicationState::Completing ? "unused" : "timed-out";
}

// Null unless the run was cancelled, and not released afterwards.
const Act* cancellation_of(const Run& run) {
  const auto last =
      std::find_if(run.acts.rbegin(), run.acts.rend(), [](const Act& act) { return !act.is_about_order(); });
  return last != run.acts.rend() && last->kind == Act::Kind::Cancel ? &*last : nullptr;
}

}  // namespace

RunTracker::RunTracker(Run run, Ledger& ledger)
    : run_(std::move(run)), ledger_(&ledger), account_(ledger.account_of(run_)) {}

RunTracker::RunTracker(OpenRun stored, Ledger& ledger) : RunTracker(std::move(stored.run), ledger) {
  is_stored_ = true;
  if (!run_.timeline.empty()) {
    const auto* name = std::ranges::find(application_state_names, run_.timeline.back().state);
    if (name != application_state_names.end())
      state_ = static_cast<ApplicationState>(name - application_state_names.begin());
  }
  for (Pod& each : stored.pods) {
    auto pod = std::make_unique<Pod>(std::move(each));
    tally(*pod, 1);
    const std::string_view key = pod->key;
    pods_.emplace(key, std::move(pod));
  }
}

Pod* RunTracker::find(std::string_view key) const {
  const auto found = pods_.find(key);
  return found == pods_.end() ? nullptr : found->second.get();
}

void RunTracker::take(const EventBatch& batch, std::span<const Record> records) {
  now_ = batch.time;
  lost_pods_now_ = false;
  for (std::size_t place = 0; place < records.size(); ++place) {
    const EventRecord& event = records[place].event;
    // A shim takes a pod back and reports it again when something about it has changed. That is still one pod.
    const bool is_asked_again = is_at(records, place + 1, Kind::Asked, event.name);
    if (event.kind == Kind::AskDropped && is_asked_again) continue;
    if (event.kind == Kind::Stopped && is_asked_again && is_at(records, place + 2, Kind::Allocated, event.name)) {
      Pod* spared = find(event.name);
      if (spared != nullptr && std::exchange(spared->eviction, nullptr)) --run_.evicted;
      continue;
    }
    take(records[place], batch, is_at(records, place + 1, Kind::Allocated, event.name));
  }
  if (!has_ended()) note_stretch(now_);
}

void RunTracker::take(const Record& record, const EventBatch& batch, bool runs_already) {
  const EventRecord& event = record.event;
  if (event.kind <= Kind::Expired) {
    take_state(event);
  } else if (event.kind == Kind::Left) {
    finish(now_);
  } else if (event.kind >= Kind::HeldBy && event.kind <= Kind::DemotedBy) {
    take_act(event);
  } else if (event.kind == Kind::Waits) {
    if (!reason_ || !have_one_cause(*reason_, *batch.reason)) reason_ = batch.reason;
  } else if (event.kind == Kind::Asked) {
    ask(record, runs_already);
  } else if (Pod* pod = event.name.empty() ? nullptr : find(event.name)) {
    take_of_pod(record, *pod);
  }
}

void RunTracker::take_state(const EventRecord& event) {
  state_ = static_cast<ApplicationState>(event.kind);
  if (event.kind == Kind::Resuming || event.note == "ResourceReservationTimeout") {
    run_.timed_out = true;
  } else if (event.kind == Kind::Failing && cancellation_of(run_) == nullptr) {
    run_.cause = "its partition was removed";
  } else if (event.kind == Kind::Rejected) {
    run_.cause = event.note;
    finish(now_);
  }
}

// A restart repeats the acts that are in force.
void RunTracker::take_act(const EventRecord& event) {
  const auto kind = static_cast<Act::Kind>(static_cast<int>(event.kind) - static_cast<int>(Kind::HeldBy));
  Act act{kind, std::string(event.note), now_ - event.waited.value_or(Duration())};
  if (std::ranges::count(run_.acts, act) > 0) return;
  if (run_.acts.size() == max_acts) run_.acts.erase(run_.acts.begin());
  run_.acts.push_back(std::move(act));
}

void RunTracker::take_of_pod(const Record& record, Pod& pod) {
  const EventRecord& event = record.event;
  switch (event.kind) {
    case Kind::Allocated:
      start(pod, event.place);
      break;
    case Kind::Restored:
      backdate(pod, now_ - event.waited.value_or(Duration()));
      break;
    case Kind::Charged:
      if (*pod.charge == **record.resource) break;
      if (pod.started < now_) count(pod, now_);
      pod.charge = *record.resource;
      pod.changed = true;
      break;
    case Kind::Victim:
      evict(pod, fmt::format("{} of {} needed the room", event.note, event.place));
      break;
    case Kind::EvictedFor:
      *pod.eviction = {pod.eviction->cause, std::string(event.note), std::string(event.place), std::string(event.pod)};
      break;
    case Kind::QuotaVictim:
    case Kind::OtherVictim:
      evict(pod, std::string(event.note));
      break;
    case Kind::RepairVictim:
      evict(pod, "its gang had lost a member that could not be replaced in time");
      break;
    case Kind::FailedToStart: {
      const std::string task_group = pod.task_group;
      end(pod, ending_of(event.kind, state_), now_);
      Record again = record;
      again.event.place = {};
      again.event.note = task_group;
      ask(again, false);
      break;
    }
    case Kind::AskDropped:
    case Kind::AskTimedOut:
    case Kind::Stopped:
    case Kind::Preempted:
    case Kind::TimedOut:
    case Kind::Replaced:
    case Kind::Lost:
      end(pod, ending_of(event.kind, state_), now_);
      break;
    default:
      break;
  }
}

void RunTracker::ask(const Record& record, bool runs_already) {
  const EventRecord& event = record.event;
  if (Pod* known = find(event.name)) {
    if (!known->has_started() || runs_already) {
      known->missing_since = {};
      known->changed |= std::exchange(known->is_stored_as_missing, false);
      return;
    }
    end(*known, "failed-to-start", known->is_missing() ? known->missing_since : now_);
  }
  auto pod = std::make_unique<Pod>(Pod{.number = run_.next_pod++,
                                       .key = std::string(event.name),
                                       .name = std::string(event.pod),
                                       .task_group = std::string(event.note),
                                       .charge = *record.resource,
                                       .asked = now_ - event.waited.value_or(Duration()),
                                       .part = event.placeholder ? -1 : part_of(event.note, *record.resource)});
  if (pod->number == 0 && !absl::SimpleAtoi(std::string(event.place), &run_.priority)) run_.priority = 0;
  if (run_.timeline.empty()) run_.submitted = std::min(run_.submitted, pod->asked);
  if (!event.placeholder && event.kind == Kind::Asked) ++run_.pods;
  tally(*pod, 1);
  const std::string_view key = pod->key;
  pods_.emplace(key, std::move(pod));
}

std::int32_t RunTracker::part_of(std::string_view task_group, const Shape& size) {
  std::vector<Part>& parts = run_.parts;
  auto found = std::ranges::find_if(parts, [&](const Part& each) {
    return each.task_group == task_group && (each.size == size || *each.size == *size);
  });
  if (found == parts.end() && parts.size() < max_parts) found = parts.insert(found, {std::string(task_group), size});
  return static_cast<std::int32_t>(std::min<std::size_t>(found - parts.begin(), max_parts - 1));
}

void RunTracker::start(Pod& pod, std::string_view node) {
  if (pod.has_started() && pod.node == node) return;
  pod.node = node;
  pod.changed = true;
  if (pod.has_started()) return;
  tally(pod, -1);
  pod.counted = pod.started = now_;
  tally(pod, 1);
  if (!pod.is_placeholder() && run_.started == Time()) run_.started = now_;
}

void RunTracker::backdate(Pod& pod, Time started) {
  if (pod.started != now_) return;  // it is known already
  pod.started = std::max(started, Time(Duration(1)));
  pod.counted = std::min(now_, std::max(started, counts_back_to_));
  if (!pod.is_placeholder()) run_.started = std::min(run_.started, pod.started);
}

// A restart repeats an eviction that is under way, but knows less of it.
void RunTracker::evict(Pod& pod, std::string cause) {
  if (pod.eviction) return;
  pod.eviction = std::make_unique<PodEviction>(PodEviction{std::move(cause)});
  pod.changed = true;
  ++run_.evicted;
}

void RunTracker::end(Pod& pod, std::string_view ending, Time time) {
  tally(pod, -1);
  count(pod, time);
  pod.ended = time;
  if (ending == "timed-out" && cancellation_of(run_) != nullptr) ending = pod.has_started() ? "ended" : "withdrawn";
  pod.ending = pod.eviction ? "preempted" : ending;
  run_.timed_out |= pod.ending == "timed-out";
  lost_pods_now_ = true;
  if (pod.has_started() && !pod.is_placeholder() && ending != "failed-to-start") {
    run_.parts.at(pod.part).seconds += in_seconds(time - std::min(time, pod.started));
    run_.stopped = std::max(run_.stopped, time);
    run_.last_was_evicted = pod.eviction != nullptr;
  }
  ended_.push_back(std::move(pods_.extract(pod.key).mapped()));
}

void RunTracker::count(Pod& pod, Time until) {
  if (!pod.has_started() || until <= pod.counted) return;
  ledger_->count(*account_, *pod.charge, std::exchange(pod.counted, until), until);
}

void RunTracker::tally(const Pod& pod, int sign) {
  if (!pod.has_started()) {
    if (waiting_ == 0) waits_since_ = now_;
    waiting_ += sign;
  } else if (pod.is_placeholder()) {
    placeholders_ += sign;
  } else {
    running_ += sign;
    Part& part = run_.parts.at(pod.part);
    part.running += sign;
    part.peak = std::max(part.peak, part.running);
  }
}

// Pods that count for the same span are added up first, which after the first sweep is nearly all of them.
bool RunTracker::sweep(Time now) {
  bool changed = false;
  absl::btree_map<std::pair<Time, Time>, Resources> spans;
  for (const auto& [key, pod] : pods_) {
    const Time until = pod->is_missing() ? pod->missing_since : now;
    if (pod->is_missing() && !std::exchange(pod->is_stored_as_missing, true)) changed = pod->changed = true;
    if (pod->has_started() && pod->counted < until) spans[{std::exchange(pod->counted, until), until}] += *pod->charge;
  }
  for (const auto& [span, held] : spans) ledger_->count(*account_, held, span.first, span.second);
  return changed;
}

void RunTracker::interrupt(Time time) {
  interrupted_ = pods_.empty() ? time : Time();
  for (const auto& [key, pod] : pods_) {
    if (!pod->is_missing()) pod->missing_since = time;
    interrupted_ = std::max(interrupted_, pod->missing_since);
  }
}

void RunTracker::end_missing_pods() {
  std::vector<Pod*> missing;
  for (const auto& [key, pod] : pods_) {
    if (pod->is_missing()) missing.push_back(pod.get());
  }
  std::ranges::sort(missing, {}, &Pod::number);
  for (Pod* pod : missing) end(*pod, "interrupted", pod->missing_since);
}

void RunTracker::abandon() {
  const bool had_work = running_ + waiting_ > 0;
  end_missing_pods();
  if (had_work && !run_.last_was_evicted) run_.outcome = "interrupted";
  lost_pods_now_ = false;
  finish(std::max(interrupted_, run_.timeline.empty() ? run_.submitted : run_.timeline.back().time));
}

void RunTracker::finish(Time time) {
  using enum ApplicationState;
  end_missing_pods();
  run_.ended = time;
  const auto outcome = [&] {
    if (state_ == Rejected) return "rejected";
    if (!run_.cause.empty()) return "failed";
    if (is_live(state_) && state_ != Completing && state_ != Failing && lost_pods_now_) return "removed";
    if (run_.started == Time()) return run_.timed_out ? "timed-out" : "never-ran";
    return run_.last_was_evicted ? "preempted" : "completed";
  };
  if (const Act* cancellation = cancellation_of(run_); cancellation != nullptr && state_ != Rejected) {
    run_.outcome = "cancelled";
    run_.cause = cancellation->by + " cancelled it";
  }
  if (run_.outcome.empty()) run_.outcome = outcome();
  run_.timeline.push_back({time, std::string(name_of(state_)), run_.outcome});
}

std::string RunTracker::status() const {
  using enum ApplicationState;
  if (state_ == Completing || state_ == Failing || state_ == Resuming) return lower_case(name_of(state_));
  if (running_ > 0) return "running";
  if (placeholders_ > 0) return "reserving";
  return waiting_ > 0 ? "waiting" : "idle";
}

void RunTracker::note_stretch(Time time) {
  using enum ApplicationState;
  if (waiting_ == 0) reason_ = nullptr;
  Stretch next{time, std::string(name_of(state_)), status()};
  if (reason_) next.reason = name_of(reason_->code);
  std::vector<Stretch>& timeline = run_.timeline;
  if (timeline.empty()) {
    next.time = running_ > 0 ? run_.started : run_.submitted;
    if (run_.submitted < next.time) timeline.push_back({run_.submitted, std::string(name_of(Accepted)), "waiting"});
  }
  Stretch* last = timeline.empty() ? nullptr : &timeline.back();
  const bool goes_on = last != nullptr && last->state == next.state && last->status == next.status;
  // After a restart, the reason is unknown for a moment.
  if (goes_on && (last->reason == next.reason || (next.reason.empty() && waiting_ > 0))) return;
  if (reason_) next.message = sentence_of(*reason_);
  if (goes_on && last->reason.empty() && running_ == 0) {
    next.time = last->time;  // a reason is found a moment after its wait begins
    *last = std::move(next);
    return;
  }
  if (goes_on && last->reason.empty()) next.time = std::max(last->time, waits_since_);
  if (timeline.size() == max_stretches) timeline.erase(timeline.begin() + first_stretches_kept);
  timeline.push_back(std::move(next));
}

std::size_t RunTracker::drop_ended_pods() {
  return std::erase_if(ended_, [](const auto& pod) { return !pod->is_stored; });
}

void RunTracker::move_changes_to(Batch& batch) {
  batch.add(run_);
  is_stored_ = true;
  for (const auto& pod : std::exchange(ended_, {})) batch.add(run_.id, *pod);
  for (const auto& [key, pod] : pods_) {
    if (std::exchange(pod->changed, false)) batch.add(run_.id, *pod);
    pod->is_stored = true;
  }
}

}  // namespace troupe::history
