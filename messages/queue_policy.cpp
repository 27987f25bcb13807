#include "messages/queue_policy.hpp"

#include <absl/strings/numbers.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe {
namespace {

constexpr std::string_view priority_policy = "priority.policy";
constexpr std::string_view priority_offset = "priority.offset";
constexpr std::string_view preemption_policy = "preemption.policy";
constexpr std::string_view gang_placement = "gang.placement";
constexpr std::string_view repair_timeout = "gang.repairTimeout";
constexpr std::string_view backfill = "backfill";
constexpr std::string_view within_queue = "preemption.withinQueue";
constexpr std::string_view min_runtime = "preemption.minRuntime";
constexpr std::string_view notice = "preemption.notice";
constexpr std::string_view default_runtime = "runtime.default";
constexpr std::string_view max_runtime = "runtime.max";

std::string_view value_of(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::string_view() : found->second;
}

template <class Integer>
Integer integer_or_zero(std::string_view text) {
  Integer value = 0;
  return absl::SimpleAtoi({text.data(), text.size()}, &value) ? value : 0;
}

std::optional<Duration> positive_duration(std::string_view text) {
  const auto duration = parse_duration(text);
  return duration > Duration::zero() ? duration : std::nullopt;
}

// A fence or an offset acts on a subtree as a whole, so repeating it on every level would change its meaning.
std::string_view as_inherited(std::string_view key, std::string_view value) {
  if (key == priority_offset) return "0";
  if (key == priority_policy || (key == preemption_policy && lower_case(value) != "disabled")) return "default";
  return value;
}

}  // namespace

Properties inherit_properties(const Properties& parent, const Properties& own) {
  Properties properties = own;
  for (const auto& [key, value] : parent) properties.try_emplace(key, as_inherited(key, value));
  return properties;
}

Properties dynamic_properties(const Properties& parent, Properties from_template) {
  for (const std::string_view key :
       {gang_placement, repair_timeout, backfill, within_queue, min_runtime, notice, default_runtime, max_runtime}) {
    if (const auto inherited = parent.find(key); inherited != parent.end()) from_template.insert(*inherited);
  }
  return from_template;
}

QueuePolicy read_policy(const Properties& properties) {
  const auto value = [&](std::string_view key) { return value_of(properties, key); };
  const std::string preemption = lower_case(value(preemption_policy));
  const QueuePolicy defaults;
  return {
      .fair = value("application.sort.policy") == "fair",
      .priority_first = lower_case(value("application.sort.priority")) != "disabled",
      .priority_fence = lower_case(value(priority_policy)) == "fence",
      .priority_offset = integer_or_zero<std::int32_t>(value(priority_offset)),
      .preemption_fence = preemption == "fence",
      .preemption_disabled = preemption == "disabled",
      .preemption_delay = positive_duration(value("preemption.delay")).value_or(defaults.preemption_delay),
      .preempts_within_queue = lower_case(value(within_queue)) == "lowerpriority",
      .min_runtime = positive_duration(value(min_runtime)).value_or(Duration()),
      .notice = positive_duration(value(notice)).value_or(Duration()),
      .quota_preemption_delay = positive_duration(value("quota.preemption.delay")),
      .backoff_asks = integer_or_zero<std::uint64_t>(value("application.unschedasks.backoff")),
      .backoff_delay =
          positive_duration(value("application.unschedasks.backoff.delay")).value_or(defaults.backoff_delay),
      .whole_gangs = lower_case(value(gang_placement)) == "whole",
      .backfill = lower_case(value(backfill)) == "enabled",
      .repair_timeout = positive_duration(value(repair_timeout)).value_or(defaults.repair_timeout),
      .default_runtime = positive_duration(value(default_runtime)),
      .max_runtime = positive_duration(value(max_runtime)),
  };
}

}  // namespace troupe
