#include "actors/application/roll.hpp"

namespace troupe {

void Roll::account(const AllocationEntry& entry, int sign) {
  const Ask& ask = entry.ask();
  if (ask.outside_gang || (!ask.placeholder && ask.traits && ask.traits->terminating)) return;
  if (entry.waits()) {
    (ask.placeholder ? waiting_placeholders : waiting).add(ask.task_group, sign);
  } else if (entry.phase == AllocationEntry::Phase::InFlight) {
    running.add(ask.task_group, sign);
  } else if (entry.runs() || entry.stage == Allocation::Stage::Replacing) {
    if (entry.runs()) (ask.placeholder ? idle_placeholders : running).add(ask.task_group, sign);
    if (sign > 0) {
      placed.emplace(ask.id, &entry);
    } else {
      placed.erase(ask.id);
    }
  } else if (entry.noticed()) {
    noticed.add(ask.task_group, sign);
  } else if (ask.placeholder) {
    leaving_placeholders.add(ask.charge(), sign);
  }
}

}  // namespace troupe
