// An application's event records, and its history of resource use.
#include "actors/application/application.hpp"

namespace troupe {
namespace {

std::string instance_type_of(const NodeIdentity& node) {
  for (const auto& [key, value] : node.attributes) {
    if (key == "si/instance-type" && !value.empty()) return value;
  }
  return "UNKNOWN";
}

HeldAs held_as(const AllocationEntry& entry) {
  if (entry.stage == Allocation::Stage::Evicting) return HeldAs::Preempted;
  return entry.ask().placeholder ? HeldAs::Placeholder : HeldAs::Used;
}

}  // namespace

void Application::record(Kind kind, const AllocationEntry& entry, std::optional<Duration> waited) {
  const std::string_view node =
      entry.phase == AllocationEntry::Phase::Allocated ? entry.node->name : std::string_view();
  holdings_.record(entry.ask(), {.kind = kind, .place = node, .waited = waited});
}

void Application::record_arrival(const Ask& ask) {
  const std::string priority = ask.priority == 0 ? "" : std::to_string(ask.priority);
  holdings_.record(
      ask, {.kind = Kind::Asked, .place = priority, .note = ask.task_group, .waited = waited_since(ask.created)});
}

void Application::record_charge(const Ask& ask) {
  holdings_.event_batch().add({Kind::Charged, ask.key}, ask.flavored ? ask.flavored : ask.shape);
}

void Application::count_unreplaced(const AllocationEntry& placeholder, Kind how) {
  PlaceholderCounts& counts = holdings_.group_of(placeholder).counts;
  ++counts.unreplaced;
  if (placeholder.stage == Allocation::Stage::Evicting) {
    ++counts.preempted;
  } else if (placeholder.stage == Allocation::Stage::TimingOut && !placeholder.yields) {
    counts.unused += state_ == ApplicationState::Completing ? 1 : 0;
  } else {
    ++(how == Kind::Lost ? counts.lost : counts.deleted);
  }
}

void Application::record_resize(const AllocationEntry& entry, const Resources& size) {
  const auto record_part = [&](Kind kind, Resources part) {
    if (!part.empty())
      holdings_.event_batch().add({kind, entry.ask().key}, std::make_shared<Resources>(std::move(part)));
  };
  record_part(Kind::Grew, (size - entry.ask().size()).positive());
  record_part(Kind::Shrank, (entry.ask().size() - size).positive());
}

// Every entry is removed here. `how` is the event to record if it was allocated.
void Application::forget(AllocationEntry& entry, Kind how) {
  if (entry.phase != AllocationEntry::Phase::Allocated) {
    record(how == Kind::TimedOut ? Kind::AskTimedOut : Kind::AskDropped, entry);
  } else {
    record(how, entry);
    const Duration held_for = waited_since(std::min(entry.allocated, entry.ask().started));
    if (const auto seconds = held_for / std::chrono::seconds(1); seconds > 0) {
      Resources& total = resource_history_[{held_as(entry), instance_type_of(*entry.node)}];
      for (const auto& held : entry.ask().charge().positive()) {
        total.set(held.type(), total[held.type()] + held.amount() * seconds);
      }
    }
  }
  holdings_.remove(entry);
}

// The shim supplies creation times, so they may lie in the future or before 1970.
Duration Application::waited_since(Time time) const { return now_ - std::clamp(time, Time(), now_); }

}  // namespace troupe
