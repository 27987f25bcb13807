#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/runtime_limit.hpp"
#include "messages/time.hpp"

namespace troupe {

using Properties = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view held_property = "queue.held";
inline constexpr std::string_view half_life_property = "fairshare.halfLife";

// A queue's properties, parsed.
struct QueuePolicy {
  bool fair = false;  // applications by usage, not by age
  bool priority_first = true;
  bool priority_fence = false;
  std::int32_t priority_offset = 0;
  bool preemption_fence = false;
  bool preemption_disabled = false;
  Duration preemption_delay = std::chrono::seconds(30);
  bool preempts_within_queue = false;  // its asks may evict its own work of a lower priority
  Duration min_runtime{};              // its work is no victim of queue preemption until it has run this long
  Duration notice{};                   // its victims are told this long before they are evicted
  std::optional<Duration> quota_preemption_delay;
  std::uint64_t backoff_asks = 0;  // after this many asks find no node, their application backs off; 0: never
  Duration backoff_delay = std::chrono::seconds(30);
  bool whole_gangs = false;
  bool backfill = false;
  bool held = false;  // every application at or below it is held
  Duration repair_timeout = std::chrono::minutes(5);
  std::optional<Duration> default_runtime;  // the limit of an application that declares none
  std::optional<Duration> max_runtime;      // caps every application's limit
  Duration half_life{};  // of the past use by which its children or users are ordered; zero: they are not

  RuntimeRules runtime_rules() const { return {default_runtime.value_or(no_limit), max_runtime.value_or(no_limit)}; }
  bool operator==(const QueuePolicy&) const = default;
};

// One property that Troupe knows: how it is written, read and passed on.
struct PropertyForm {
  enum class Kind : std::uint8_t {
    Word,
    Offset,
    Count,
    Delay,   // a duration above zero
    Period,  // a duration, where zero means off
    Span,    // the same, and it may be in days or weeks
  };
  // Where a dynamic queue gets it from.
  enum class InDynamic : std::uint8_t {
    FromTemplate,
    Inherited,  // from its parent, unless the template has it
    Followed,   // the same, and again at each reload
  };

  std::string_view key;
  Kind kind;
  std::function<void(std::string_view, QueuePolicy&)> read;  // leaves the default if the value cannot be parsed
  std::vector<std::string_view> words;                       // the default first
  InDynamic in_dynamic = InDynamic::FromTemplate;
};

// In the order of their keys.
const std::vector<PropertyForm>& property_forms();
// Null if the key is unknown.
const PropertyForm* form_of_property(std::string_view key);

// The properties in force on a configured queue, from those in force on its parent and those written on it.
Properties inherit_properties(const Properties& parent, const Properties& own);

// The properties in force on a dynamic queue: those of its template, and its parent's that YuniKorn does not have.
Properties dynamic_properties(const Properties& parent, Properties from_template);

// The properties of a dynamic queue after a reload: its own, but for those that follow the configuration.
Properties follow_properties(Properties own, const Properties& of_a_new_queue);

// A value that cannot be parsed gives the default.
QueuePolicy read_policy(const Properties& properties);

}  // namespace troupe
