// A victim's life: its notice, and then its eviction or the call-off.
#include <fmt/format.h>

#include "actors/application/application.hpp"
#include "messages/duration_text.hpp"

namespace troupe {

void Application::handle(to_application::Evict& event) {
  if (event.ask->vacancy) {
    gang_->vacancies().end(event.ask->id);
    return;
  }
  AllocationEntry& victim = entry_of(event.ask);
  // An unused placeholder has nothing to save, but a running gang keeps its own until it goes itself.
  const bool has_work = !victim.ask().placeholder || (gang_ && gang_->started() && gang_->is_indivisible(victim.ask()));
  if (victim.runs() && has_work && event.eviction->due > now_) {
    give_notice(victim, event.eviction);
  } else {
    evict(victim, event.eviction);
  }
  if (gang_ && holdings_.any_in_flight() && gang_->goes_whole_with(victim.ask())) cancel_swaps();
}

void Application::handle(to_application::CallOff& event) { call_off(entry_of(event.ask)); }

void Application::give_notice(AllocationEntry& victim, const EvictionPtr& eviction) {
  holdings_.change(victim, [&](AllocationEntry& entry) {
    entry.stage = Allocation::Stage::Noticed;
    entry.eviction = eviction;
  });
  report_.notices.emplace_back(EvictionNotice{victim.waiting.ask, eviction});
  const std::string left =
      format_duration(std::chrono::ceil<std::chrono::seconds>(std::max(eviction->due, now_) - now_));
  holdings_.record(victim.ask(), {.kind = Kind::Noticed, .place = left, .note = eviction->why});
}

void Application::call_off(AllocationEntry& victim) {
  holdings_.change(victim, [](AllocationEntry& entry) { entry.stage = Allocation::Stage::Running; });
  report_.notices.emplace_back(EvictionNotice{victim.waiting.ask, nullptr});
  record(Kind::CalledOff, victim);
  run_.over = false;
  // Quota preemption may have counted on it to leave.
  report_.note_usage(now_);
}

void Application::evict(AllocationEntry& victim, const EvictionPtr& eviction) {
  if (const AskPtr& by = eviction->preemptor) {
    const std::string whose = fmt::format("{} in queue {}", by->application, eviction->preemptor_queue);
    holdings_.record(victim.ask(), {.kind = Kind::Victim, .place = whose, .note = display_name_of(*by)});
    holdings_.event_batch().add({.kind = Kind::EvictedFor,
                                 .name = victim.ask().key,
                                 .place = eviction->preemptor_queue,
                                 .note = by->application,
                                 .pod = display_name_of(*by)});
  } else {
    holdings_.record(victim.ask(),
                     {.kind = eviction->for_quota ? Kind::QuotaVictim : Kind::OtherVictim, .note = eviction->why});
  }
  begin_release(victim, Allocation::Stage::Evicting, {.message = eviction->why, .eviction = eviction});
  if (gang_ && gang_->is_indivisible(victim.ask())) member_eviction_ = eviction;
}

void Application::restore_eviction(std::string_view key, const EvictionPtr& eviction) {
  AllocationEntry* entry = holdings_.find(key);
  if (entry == nullptr || !entry->is_unreleased()) return;
  if (eviction->begun) {
    evict(*entry, eviction);
  } else {
    give_notice(*entry, eviction);
  }
}

// The planner takes a gang's members as it must, but a restart, a reload or a lost member can come between.
void Application::keep_gang_whole() {
  const Roll& roll = holdings_.roll();
  const EvictionPtr eviction = std::exchange(member_eviction_, nullptr);
  if (!eviction && !holdings_.any_noticed()) return;
  const bool finishes = eviction && gang_->is_broken_with(roll.present() + roll.noticed, roll.running + roll.noticed);
  // Members that were to go alone are now needed for the minimum. The planner may take the gang whole instead.
  const bool spares = !finishes && gang_->is_broken_with(roll.present(), roll.running);
  if (!finishes && !spares) return;
  for (AllocationEntry* entry : holdings_.all()) {
    if (!gang_->is_member(entry->ask())) continue;
    if (spares && entry->noticed()) {
      call_off(*entry);
    } else if (finishes && entry->noticed()) {
      evict(*entry, EvictionPtr(entry->eviction));
    } else if (finishes && eviction->begun && entry->runs() && !entry->allocation().leaving()) {
      evict(*entry, eviction);
    }
  }
  member_eviction_ = nullptr;
}

}  // namespace troupe
