#include "actors/application/application.hpp"

#include <stdexcept>

#include "messages/placed_ask.hpp"
#include "messages/support/prefetch.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Phase = AllocationEntry::Phase;
using Stage = Allocation::Stage;

Duration placeholder_timeout(const ApplicationSpec& spec, Time now) {
  const Duration age = std::max(now - spec.created.value_or(now), 0ns);
  return std::max<Duration>(spec.whole_placeholder_timeout() - age, 1ms);
}

Termination termination_of(Stage stage) {
  if (stage == Stage::Replacing) return Termination::PlaceholderReplaced;
  return stage == Stage::Evicting ? Termination::Preempted : Termination::Timeout;
}

EventRecord::Kind ending_of(Termination type) {
  using enum EventRecord::Kind;
  if (type == Termination::StoppedByShim) return Stopped;
  if (type == Termination::PlaceholderReplaced) return Replaced;
  return type == Termination::Preempted ? Preempted : TimedOut;
}

void prefetch_parts(const ApplicationEvent& event) {
  if (const auto* put = std::get_if<to_application::Put>(&event)) {
    prefetch(put->ask.get());
    prefetch(put->running_on.get());
  } else if (const auto* grant = std::get_if<to_application::Grant>(&event)) {
    prefetch(grant->ask.get());
    prefetch(grant->node.get());
  }
}

}  // namespace

Application::Application(ApplicationId id, ApplicationSpecPtr spec, std::string queue, const SchedulerOptions& options,
                         Time now)
    : id_(id),
      spec_(std::move(spec)),
      queue_(std::move(queue)),
      completing_timeout_(options.completing_timeout),
      placeholder_timeout_(placeholder_timeout(*spec_, now)),
      now_(now),
      since_(std::min(now, spec_->since)),
      run_{.started = spec_->started, .backfilled = spec_->backfilled},
      holdings_(options.batch_sizes.chunk) {
  if (!spec_->topology.empty() || !spec_->preferred_topology.empty()) holdings_.keep_anchor();
  set_gang(spec_->gang_rules);
}

ApplicationReport Application::apply(ApplicationWork work) {
  now_ = work.now;
  runtime_rules_ = work.runtime_rules;
  report_.notices.reserve(work.events.size());
  holdings_.event_batch().reserve(work.events.size() + 2);
  visit_prefetching(work.events, prefetch_parts,
                    [this](ApplicationEvent& event) { std::visit([this](auto& each) { handle(each); }, event); });
  for (const to_application::LoseNode& loss : std::exchange(deferred_losses_, {})) lose_node(loss);
  if (gang_) review_gang();
  if (hold_ || placeholder_timer_paused_) review_hold();
  // The members of a gang that has not started take their placeholders together, when the planner says so.
  if (!suspended_ && (gang_ ? gang_->started() : !hold_ || gang_has_begun())) match_placeholders();
  report_.offer = offer();
  report_.node_changes = holdings_.take_node_changes();
  report_.ended = removed_ || !is_live(state_);
  report_.awaits_planning = revived_ && !report_.ended;
  if (report_.ended && state_ != ApplicationState::Rejected) holdings_.event_batch().add({Kind::Left});
  report_.event_batch = std::exchange(holdings_.event_batch(), {});
  report_.event_batch.time = now_;
  if (!is_live(state_) && !removed_) report_.record = std::make_shared<const ApplicationView>(view());
  return std::exchange(report_, {});
}

ApplicationView Application::view() const {
  ApplicationView view{.spec = spec_,
                       .queue = queue_,
                       .state = state_,
                       .state_log = state_log_,
                       .refusal = refusal_,
                       .since = since_,
                       .backoff_until = backoff_until_,
                       .resource_history = resource_history_,
                       .acts = acts_};
  holdings_.fill(view);
  if (gang_) gang_->fill(view);
  return view;
}

void Application::handle(to_application::Admit& event) {
  refusal_ = std::move(event.refusal);
  report_.notices.emplace_back(ApplicationVerdict{spec_->name, refusal_, event.whole_gangs});
  holdings_.event_batch().add({Kind::Submitted});
  if (refusal_.empty()) {
    holdings_.event_batch().add({Kind::Joined});
  } else {
    update_state(Cause::Rejection);
  }
}

void Application::handle(to_application::Put& event) {
  if (!is_live(state_)) {
    report_.notices.emplace_back(AskRefused{std::move(event.ask), "the application has ended"});
    return;
  }
  AllocationEntry* entry = holdings_.find(event.ask->key);
  if (event.running_on && (entry == nullptr || entry->phase != Phase::Allocated)) {
    report_.note_usage(std::min(now_, event.counts_since));
  }
  if (entry == nullptr) {
    add({event.ask, std::move(event.reservation)}, std::move(event.running_on));
  } else {
    update(*entry, *event.ask, std::move(event.running_on));
  }
  if (event.eviction) restore_eviction(event.ask->key, event.eviction);
}

void Application::update(AllocationEntry& entry, const Ask& given, NodeRef running_on) {
  const std::optional<Ask> placed = placed_like(given, entry.ask());
  const Ask& ask = placed ? *placed : given;
  if (entry.ask().size() != ask.size()) resize(entry, ask.shape);
  if (entry.ask().traits != ask.traits) relabel(entry, ask.traits);
  if (running_on && entry.phase != Phase::Allocated) {
    cancel_replacement(entry);
    holdings_.change(entry, [&](AllocationEntry& placed) { run_on(placed, std::move(running_on)); });
    note_allocated(entry, true);
  } else if (running_on && given.started > entry.allocated && given.started <= now_) {
    // Its bind came late, and a minimum running time counts from that.
    holdings_.change(entry, [&](AllocationEntry& bound) { bound.allocated = given.started; });
  }
  update_state();
}

void Application::add(WaitingAsk waiting, NodeRef running_on) {
  const Ask& ask = *waiting.ask;
  since_ = std::min(since_, ask.created);
  if (!ask.placeholder && ask.deadline() == no_limit) pods_have_deadlines_ = false;
  AllocationEntry fresh{.waiting = std::move(waiting)};
  record_arrival(ask);
  if (running_on) run_on(fresh, std::move(running_on));
  AllocationEntry& entry = holdings_.add(std::move(fresh));
  if (entry.ask().placeholder) {
    TaskGroup& group = holdings_.group_of(entry);
    if (group.counts.sent++ == 0) group.counts.size = entry.ask().shape;
    group.counts.members = std::max(group.counts.members, static_cast<std::uint64_t>(group.placeholders));
  }
  if (entry.node) {
    note_allocated(entry, true);
  } else if (state_ == ApplicationState::Completing) {
    revived_ = true;
    completing_deadline_ = never;
    completing_timeout_over_ = false;
  }
  if (state_ == ApplicationState::Failing) {
    time_out(entry, "the application is failing");
  } else if (completing_timeout_over_ && entry.ask().placeholder) {
    time_out(entry, "the application has completed");
  }
  update_state();
}

void Application::resize(AllocationEntry& entry, Shape shape) {
  // Room that was set aside for the old size does not cover a larger one.
  const bool grew = !shape->fits_in(entry.ask().size());
  if (entry.phase == Phase::Allocated) record_resize(entry, *shape);
  auto resized = std::make_shared<Ask>(entry.ask());
  resized->shape = std::move(shape);
  if (entry.partner != nullptr) {
    const bool still_fits = resized->placeholder ? entry.partner->ask().size().fits_in(resized->size())
                                                 : resized->size().fits_in(entry.partner->ask().size());
    if (!still_fits || (grew && entry.stage == Stage::Incoming)) cancel_replacement(entry);
  }
  holdings_.change(entry, [&](AllocationEntry& changed) { changed.waiting.ask = std::move(resized); });
  if (entry.phase != Phase::Allocated) return;
  record_charge(entry.ask());
  report_.note_usage(now_);
}

void Application::relabel(AllocationEntry& entry, TraitsPtr traits) {
  auto relabelled = std::make_shared<Ask>(entry.ask());
  relabelled->traits = std::move(traits);
  holdings_.change(entry, [&](AllocationEntry& changed) {
    changed.waiting.ask = std::move(relabelled);
    // Somebody else has deleted it, so there is nothing left to evict or to call off.
    if (changed.noticed() && changed.ask().traits && changed.ask().traits->terminating) changed.stage = Stage::Running;
  });
  if (entry.phase == Phase::InFlight) name_successor(*entry.partner);
}

void Application::handle(to_application::Release& event) {
  if (event.type == Termination::FailedToStart) {
    AllocationEntry* failed = holdings_.find(event.key);
    if (failed == nullptr || failed->phase != Phase::Allocated) return;
    if (failed->is_unreleased()) {
      return_to_waiting(*failed);
      return;
    }
    // The scheduler has released it already, so this serves as the confirmation.
    event.type = termination_of(failed->stage);
  }
  // Every type but StoppedByShim confirms a release by the scheduler. It is not echoed, and is ignored for a waiting
  // ask.
  const bool stopped = event.type == Termination::StoppedByShim;
  const std::string_view echo = stopped ? "released by the resource manager" : "";
  if (event.key.empty()) {
    update_state(free_all(ending_of(event.type), echo));
    return;
  }
  AllocationEntry* entry = holdings_.find(event.key);
  if (entry == nullptr || (!stopped && entry->phase != Phase::Allocated)) return;
  if (event.type == Termination::PlaceholderReplaced && entry->partner != nullptr) {
    finish_replacement(*entry, Kind::Replaced);
    update_state();
  } else {
    update_state(free(*entry, ending_of(event.type), echo));
  }
}

// The ask keeps its age, and so its place in line.
void Application::return_to_waiting(AllocationEntry& entry) {
  record(Kind::FailedToStart, entry);
  if (gang_) gang_->note_loss(entry, false);
  holdings_.change(entry, [](AllocationEntry& failed) {
    failed.phase = Phase::Pending;
    failed.stage = Stage::Running;
    failed.node = nullptr;
    failed.replaced_placeholder = false;
  });
  // A Completing application has only unused placeholders left, and none is worth placing again.
  if (state_ == ApplicationState::Completing) time_out(entry, "the application is completing");
  update_state();
}

void Application::handle(to_application::Remove& event) {
  free_all(Kind::Stopped, "the application was removed");
  if (event.completes) complete_now();
  removed_ = is_live(state_);
}

void Application::handle(to_application::LosePartition& /*event*/) {
  update_state(Cause::PartitionRemoved);
  update_state(free_all(Kind::Stopped, "the partition was removed"));
}

// A placeholder whose real ask has room on another node waits for the end of the batch, which may remove that node too.
void Application::handle(to_application::LoseNode& event) {
  const AllocationEntry* entry = holdings_.find(event.ask->key);
  if (entry != nullptr && entry->ask().placeholder && entry->partner != nullptr && entry->partner->node) {
    deferred_losses_.push_back(std::move(event));
  } else {
    lose_node(event);
  }
}

void Application::lose_node(const to_application::LoseNode& event) {
  constexpr std::string_view why = "the node was removed";
  if (event.ask->vacancy && gang_) gang_->vacancies().move(event.ask->id, nullptr);
  AllocationEntry* entry = holdings_.find(event.ask->key);
  if (entry == nullptr) return;
  if (entry->waiting.reservation.node == event.node) {
    unreserve(*entry);
  } else if (entry->node != event.node) {
    return;
  } else if (entry->phase == Phase::InFlight) {
    cancel_replacement(*entry);
  } else if (entry->partner != nullptr && entry->partner->node) {
    report_.notices.emplace_back(Released{entry->waiting.ask, Termination::StoppedByShim, why});
    finish_replacement(*entry, Kind::Lost);
    update_state();
  } else {
    update_state(free(*entry, Kind::Lost, why));
  }
}

void Application::handle(to_application::Grant& event) {
  AllocationEntry& entry = entry_of(event.ask);
  if (event.relocation) {
    begin_relocation(entry, std::move(event.ask), std::move(event.node), event.placeholder);
    return;
  }
  holdings_.change_locally(entry, [&](AllocationEntry& placed) {
    placed.waiting.ask = std::move(event.ask);
    run_on(placed, std::move(event.node));
  });
  note_allocated(entry);
  update_state();
}

void Application::handle(to_application::Reserve& event) {
  holdings_.change(entry_of(event.ask), [&](AllocationEntry& entry) {
    ReservedNode& reservation = entry.waiting.reservation;
    const Time since =
        reservation.node == event.node && reservation.awaits_victims == event.evicts ? reservation.since : now_;
    reservation = {std::move(event.node), since, event.evicts};
    entry.waiting.caused_preemption |= event.evicts;
    if (event.evicts) entry.waiting.ask = event.ask;  // it is charged for the node's flavors
  });
}

void Application::handle(to_application::Suspend& event) {
  suspended_ = event.suspended;
  for (AllocationEntry* entry : holdings_.all()) {
    if (entry->waiting.reservation.node) unreserve(*entry);
  }
}

void Application::unreserve(AllocationEntry& entry) {
  holdings_.change(entry, [](AllocationEntry& reserved) { reserved.waiting.reservation = {}; });
}

void Application::handle(to_application::BackOff& event) { backoff_until_ = event.until; }

void Application::handle(to_application::WantScaleUp& event) {
  holdings_.change_locally(entry_of(event.ask), [](AllocationEntry& entry) { entry.waiting.caused_scale_up = true; });
}

void Application::handle(to_application::EndPlanning& /*event*/) { update_state(Cause::PlanningEnded); }

void Application::run_on(AllocationEntry& entry, NodeRef node) const {
  entry.phase = Phase::Allocated;
  entry.stage = Stage::Running;
  entry.node = std::move(node);
  entry.requested = entry.ask().created;
  entry.allocated = now_;
}

void Application::note_allocated(AllocationEntry& entry, bool by_shim) {
  record(Kind::Allocated, entry, by_shim ? std::nullopt : std::optional(waited_since(entry.ask().created)));
  if (entry.ask().flavored) record_charge(entry.ask());
  if (by_shim && entry.ask().started < now_) {
    holdings_.event_batch().add(
        {.kind = Kind::Restored, .name = entry.ask().key, .waited = waited_since(entry.ask().started)});
  }
  report_.notices.emplace_back(Placed{entry.waiting.ask, entry.node, current_run().backfilled});
  holds_user_slot_ = true;
  run_.overran = false;
  run_.started = std::min({run_.started, now_, by_shim ? entry.ask().started : never});
  if (gang_ && by_shim) gang_->note_recovered(entry.ask());
  if (entry.ask().placeholder && placeholder_deadline_ == never) {
    placeholder_deadline_ = later(now_, placeholder_timeout_);
    if (gang_) placeholder_timeout_ = spec_->whole_placeholder_timeout();
  }
}

void Application::begin_release(AllocationEntry& entry, Stage stage, Released release) {
  if (!entry.is_unreleased()) throw std::logic_error("releasing " + entry.ask().key + " twice");
  holdings_.change(entry, [&](AllocationEntry& leaving) {
    leaving.stage = stage;
    leaving.eviction = release.eviction;
  });
  release.ask = entry.waiting.ask;
  release.type = termination_of(stage);
  report_.notices.emplace_back(std::move(release));
}

// Removes an entry in any phase. If it is allocated and `echo` is not empty, the shim is told so with that message.
Cause Application::free(AllocationEntry& entry, Kind how, std::string_view echo) {
  if (entry.yields && how == Kind::TimedOut) how = Kind::Stopped;
  if (gang_) gang_->note_loss(entry, how == Kind::Lost);
  cancel_replacement(entry);
  const bool allocated = entry.phase == Phase::Allocated;
  const bool real = !entry.ask().placeholder;
  if (allocated && !echo.empty()) {
    report_.notices.emplace_back(Released{entry.waiting.ask, Termination::StoppedByShim, echo});
  }
  if (entry.spare) {
    ++holdings_.group_of(entry).counts.replaced;
  } else if (allocated && !real) {
    count_unreplaced(entry, how);
  }
  forget(entry, entry.spare && how == Kind::TimedOut ? Kind::Replaced : how);
  return allocated && real ? Cause::RealAllocationWent : Cause::AskOrPlaceholderWent;
}

Cause Application::free_all(Kind how, std::string_view echo) {
  const std::vector<AllocationEntry*> entries = holdings_.all();
  for (AllocationEntry* entry : entries) free(*entry, how, echo);
  return entries.empty() ? Cause::None : Cause::AskOrPlaceholderWent;
}

AllocationEntry& Application::entry_of(const AskPtr& ask) const {
  AllocationEntry* entry = holdings_.find(ask->key);
  if (entry == nullptr || entry->ask().id != ask->id)
    throw std::logic_error("a decision for the unknown ask " + ask->key);
  return *entry;
}

}  // namespace troupe
