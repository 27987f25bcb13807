// Swapping a gang's placeholders for its real asks.
#include "actors/application/application.hpp"

namespace troupe {
namespace {

bool fits_in_place_of(const AllocationEntry& real, const AllocationEntry& placeholder) {
  return real.ask().size().fits_in(placeholder.ask().size());
}

bool may_use_node_of(const AllocationEntry& real, const AllocationEntry& placeholder) {
  const std::string& required = real.ask().required_node;
  return required.empty() || required == placeholder.node->name;
}

}  // namespace

void Application::handle(to_application::Replace& event) {
  begin_replacement(entry_of(event.placeholder), entry_of(event.ask), event.ask, nullptr);
}

void Application::match_placeholders() {
  while (TaskGroup* group = holdings_.take_changed_group()) {
    if (group->idle.empty()) continue;
    for (const auto& chunk : group->held.snapshot()) {
      for (auto held = chunk->items.begin(); held != chunk->items.end() && !group->idle.empty(); ++held) {
        match(*group, entry_of(held->ask));
      }
    }
  }
}

void Application::match(TaskGroup& group, AllocationEntry& real) {
  bool fits_any = false;
  for (const auto& [id, placeholder] : group.idle) {
    if (!fits_in_place_of(real, *placeholder)) continue;
    if (real.ask().traits) return;  // only the planner can tell where its constraints hold
    if (may_use_node_of(real, *placeholder)) {
      begin_replacement(*placeholder, real, real.waiting.ask, nullptr);
      return;
    }
    fits_any = true;
  }
  if (fits_any) return;  // the planner finds it another node
  while (!group.idle.empty()) {
    AllocationEntry& placeholder = *group.idle.begin()->second;
    holdings_.event_batch().add({.kind = Kind::Outgrown,
                                 .name = placeholder.ask().key,
                                 .note = display_name_of(real.ask()),
                                 .pod = pod_name_of(placeholder.ask())},
                                real.ask().shape);
    begin_release(placeholder, Allocation::Stage::TimingOut, {.message = "a real ask is larger than the placeholder"});
  }
}

void Application::begin_replacement(AllocationEntry& placeholder, AllocationEntry& real, AskPtr placed,
                                    NodeRef other_node) {
  holdings_.change_locally(real, [&](AllocationEntry& entry) {
    entry.waiting.ask = std::move(placed);
    entry.phase = AllocationEntry::Phase::InFlight;
    entry.stage = other_node ? Allocation::Stage::Incoming : Allocation::Stage::Running;
    entry.node = std::move(other_node);
  });
  placeholder.partner = &real;
  real.partner = &placeholder;
  name_successor(placeholder);
  begin_release(placeholder, Allocation::Stage::Replacing, {.message = "a real ask takes the placeholder's place"});
}

// While a real ask replaces a placeholder on the same node, the placeholder shows the real ask's traits, so that no
// later decision clashes with them.
void Application::name_successor(AllocationEntry& placeholder) {
  const AllocationEntry* real = placeholder.partner;
  const TraitsPtr traits = real != nullptr && !real->node ? real->ask().traits : nullptr;
  if (traits != placeholder.successor)
    holdings_.change(placeholder, [&](AllocationEntry& entry) { entry.successor = traits; });
}

void Application::begin_relocation(AllocationEntry& real, AskPtr placed, NodeRef node, AskId chosen) {
  const auto& idle = holdings_.group_of(real).idle;
  for (auto next = idle.lower_bound(chosen); next != idle.end(); ++next) {
    if (fits_in_place_of(real, *next->second)) {
      begin_replacement(*next->second, real, std::move(placed), std::move(node));
      return;
    }
  }
  holdings_.give_back(std::move(node), real.ask().id);  // another ask of this plan took the last placeholder that fits
}

void Application::finish_replacement(AllocationEntry& placeholder, Kind how) {
  AllocationEntry& real = *std::exchange(placeholder.partner, nullptr);
  real.partner = nullptr;
  NodeRef node = real.node ? real.node : placeholder.node;
  const Time requested = placeholder.requested;
  ++holdings_.group_of(placeholder).counts.replaced;
  forget(placeholder, how);
  holdings_.change(real, [&](AllocationEntry& entry) {
    run_on(entry, std::move(node));
    entry.requested = requested;
    entry.replaced_placeholder = true;
  });
  note_allocated(real);
}

// Makes the real ask wait again; the placeholder's release goes ahead. Does nothing if no replacement is in flight.
void Application::cancel_replacement(AllocationEntry& either) {
  if (either.partner == nullptr) return;
  AllocationEntry& real = either.ask().placeholder ? *either.partner : either;
  AllocationEntry& placeholder = *std::exchange(real.partner, nullptr);
  placeholder.partner = nullptr;
  name_successor(placeholder);
  holdings_.change(real, [](AllocationEntry& entry) {
    entry.phase = AllocationEntry::Phase::Pending;
    entry.stage = Allocation::Stage::Running;
    entry.node = nullptr;
  });
}

}  // namespace troupe
