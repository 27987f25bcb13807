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
    if (const auto seconds = (now_ - entry.allocated) / std::chrono::seconds(1); seconds > 0) {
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
