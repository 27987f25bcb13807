#include "messages/lifecycle.hpp"

#include <array>

namespace troupe {
namespace {

using Facts = LifecycleFacts;

bool holds_allocation(const Facts& facts) { return facts.real_allocations + facts.placeholders > 0; }
bool holds_no_allocation(const Facts& facts) { return !holds_allocation(facts); }
bool holds_no_placeholder(const Facts& facts) { return facts.placeholders == 0; }
bool has_begun(const Facts& facts) { return facts.asks > 0 || holds_allocation(facts); }
bool runs(const Facts& facts) { return facts.real_allocations > 0 || facts.gang_complete; }

// Unused placeholders keep a gang alive until it has started. Once its last real allocation goes, they do not.
bool has_emptied(const Facts& facts) {
  if (facts.asks > 0 || facts.real_allocations > 0) return false;
  return facts.cause == Cause::RealAllocationWent ||
         (facts.cause == Cause::AskOrPlaceholderWent && facts.placeholders == 0);
}

bool runs_again(const Facts& facts) { return facts.real_allocations > 0 || (facts.revived && facts.placeholders > 0); }
bool waits_again(const Facts& facts) { return facts.revived && facts.cause == Cause::PlanningEnded; }
bool has_completed(const Facts& facts) { return facts.completing_timeout_over && facts.placeholders == 0; }

template <Cause Wanted>
bool on(const Facts& facts) {
  return facts.cause == Wanted;
}

using enum ApplicationState;

constexpr std::string_view run = "runApplication";
constexpr std::string_view complete = "completeApplication";
constexpr std::string_view timed_out = "ResourceReservationTimeout";
constexpr std::string_view removed = "PartitionRemoved";
constexpr std::string_view cancelled = "Cancelled";
constexpr std::string_view expire = "expireApplication";

// The first row that applies is taken.
constexpr auto table = std::to_array<Transition>({
    {New, Rejected, "", on<Cause::Rejection>},
    {New, Failing, removed, on<Cause::PartitionRemoved>},
    {New, Failing, cancelled, on<Cause::Cancellation>},
    {New, Accepted, run, has_begun},
    {Accepted, Failing, removed, on<Cause::PartitionRemoved>},
    {Accepted, Failing, cancelled, on<Cause::Cancellation>},
    {Accepted, Failing, timed_out, on<Cause::HardTimeout>},
    {Accepted, Resuming, timed_out, on<Cause::SoftTimeout>},
    {Accepted, Running, run, runs},
    {Accepted, Completing, complete, has_emptied},
    {Running, Failing, removed, on<Cause::PartitionRemoved>},
    {Running, Failing, cancelled, on<Cause::Cancellation>},
    {Running, Completing, complete, has_emptied},
    {Completing, Failing, removed, on<Cause::PartitionRemoved>},
    {Completing, Failing, cancelled, on<Cause::Cancellation>},
    {Completing, Running, run, runs_again},
    {Completing, Accepted, run, waits_again},
    {Completing, Completed, complete, has_completed},
    {Resuming, Failing, removed, on<Cause::PartitionRemoved>},
    {Resuming, Failing, cancelled, on<Cause::Cancellation>},
    {Resuming, Accepted, run, holds_no_placeholder},
    {Failing, Failed, "failApplication", holds_no_allocation},
    {Completed, Expired, expire, on<Cause::Expiry>},
    {Failed, Expired, expire, on<Cause::Expiry>},
    {Rejected, Expired, expire, on<Cause::Expiry>},
});

}  // namespace

std::span<const Transition> transitions() { return table; }

const Transition* next_transition(ApplicationState state, const LifecycleFacts& facts) {
  for (const Transition& transition : table) {
    if (transition.from == state && transition.applies(facts)) return &transition;
  }
  return nullptr;
}

}  // namespace troupe
