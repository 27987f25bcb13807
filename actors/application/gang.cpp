// The events that concern an application's gang.
#include "actors/application/application.hpp"

namespace troupe {

void Application::handle(to_application::SetGang& event) { set_gang(std::move(event.rules)); }

void Application::set_gang(GangRulesPtr rules) {
  if (gang_ && rules) {
    gang_->set_rules(std::move(rules));
  } else if (rules) {
    holdings_.keep_roll();
    gang_ = std::make_unique<GangKeeper>(holdings_, std::move(rules), spec_->gang, spec_->gang_clocks);
  } else if (gang_) {
    gang_->vacancies().trim({}, now_);
    holdings_.pass_on(gang_->vacancies().take_node_changes());
    holdings_.set_may_hold(true);
    gang_.reset();
  }
}

void Application::handle(to_application::MoveVacancy& event) {
  gang_->vacancies().move(event.vacancy, std::move(event.node));
}

void Application::handle(to_application::EndVacancy& event) { gang_->vacancies().end(event.vacancy); }

void Application::handle(to_application::SparePlaceholders& event) {
  release_as_spare(event.only ? std::vector{&entry_of(event.only)} : gang_->spare_placeholders());
}

void Application::release_as_spare(const std::vector<AllocationEntry*>& placeholders) {
  for (AllocationEntry* spare : placeholders) {
    spare->spare = true;
    time_out(*spare, "its member is placed without it", Released::Cause::Spare);
  }
  update_state();
}

void Application::handle(to_application::GiveUpRepair& /*event*/) {
  for (AllocationEntry* entry : holdings_.all()) {
    if (!gang_->is_member(entry->ask())) continue;
    cancel_replacement(*entry);
    if (!entry->is_unreleased()) continue;
    record(Kind::RepairVictim, *entry);
    begin_release(*entry, Allocation::Stage::Evicting,
                  {.message = "its gang has lost a member that could not be replaced in time"});
  }
}

// The planner evicts a gang's allocations, but cannot see the members that are replacing a placeholder. They wait
// again, and their placeholders, whose release has begun already, count as evicted.
void Application::cancel_swaps() {
  for (AllocationEntry* entry : holdings_.all()) {
    if (!entry->ask().placeholder || entry->partner == nullptr || !gang_->is_member(entry->partner->ask())) continue;
    cancel_replacement(*entry);
    holdings_.change(*entry, [](AllocationEntry& leaving) { leaving.stage = Allocation::Stage::Evicting; });
  }
}

void Application::review_gang() {
  keep_gang_whole();
  const bool had_started = gang_->started();
  gang_->review(now_);
  if (had_started && holdings_.roll().running.empty()) run_.over = true;
  if (gang_->starts_directly()) release_as_spare(gang_->spare_placeholders());
  holdings_.set_may_hold(!gang_->starts_directly());
  holdings_.pass_on(gang_->vacancies().take_node_changes());
}

}  // namespace troupe
