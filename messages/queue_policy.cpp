#include "messages/queue_policy.hpp"

#include <algorithm>

#include <absl/strings/numbers.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe {
namespace {

constexpr std::string_view priority_policy = "priority.policy";
constexpr std::string_view priority_offset = "priority.offset";
constexpr std::string_view preemption_policy = "preemption.policy";

using Kind = PropertyForm::Kind;
using InDynamic = PropertyForm::InDynamic;

// The second of two words turns the member over from its default.
PropertyForm choice(std::string_view key, bool QueuePolicy::* member, std::vector<std::string_view> words,
                    InDynamic in_dynamic = {}) {
  const auto read = [member, other = lower_case(words.back())](std::string_view value, QueuePolicy& policy) {
    if (lower_case(value) == other) policy.*member = !(QueuePolicy().*member);
  };
  return {key, Kind::Word, read, std::move(words), in_dynamic};
}

template <class Integer>
PropertyForm number(std::string_view key, Kind kind, Integer QueuePolicy::* member) {
  return {key, kind, [member](std::string_view value, QueuePolicy& policy) {
            Integer parsed = 0;
            if (absl::SimpleAtoi({value.data(), value.size()}, &parsed)) policy.*member = parsed;
          }};
}

template <class Member>
PropertyForm duration(std::string_view key, Kind kind, Member QueuePolicy::* member, InDynamic in_dynamic = {}) {
  const auto read = [member](std::string_view value, QueuePolicy& policy) {
    if (const auto parsed = parse_duration(value); parsed > Duration::zero()) policy.*member = *parsed;
  };
  return {key, kind, read, {}, in_dynamic};
}

// As in YuniKorn, the case of this value matters.
void read_sort_policy(std::string_view value, QueuePolicy& policy) { policy.fair = value == "fair"; }

void read_half_life(std::string_view value, QueuePolicy& policy) {
  policy.half_life = std::max(parse_span(value).value_or(Duration()), Duration());
}

void read_preemption_policy(std::string_view value, QueuePolicy& policy) {
  policy.preemption_fence = lower_case(value) == "fence";
  policy.preemption_disabled = lower_case(value) == "disabled";
}

// A fence or an offset acts on a subtree as a whole, so repeating it on every level would change its meaning.
std::string_view as_inherited(std::string_view key, std::string_view value) {
  if (key == priority_offset) return "0";
  if (key == priority_policy || (key == preemption_policy && lower_case(value) != "disabled")) return "default";
  return value;
}

}  // namespace

const std::vector<PropertyForm>& property_forms() {
  using enum InDynamic;
  using Policy = QueuePolicy;
  static const std::vector<PropertyForm> forms{
      {"application.sort.policy", Kind::Word, read_sort_policy, {"fifo", "fair"}},
      choice("application.sort.priority", &Policy::priority_first, {"enabled", "disabled"}),
      number("application.unschedasks.backoff", Kind::Count, &Policy::backoff_asks),
      duration("application.unschedasks.backoff.delay", Kind::Delay, &Policy::backoff_delay),
      choice("backfill", &Policy::backfill, {"disabled", "enabled"}, Inherited),
      {half_life_property, Kind::Span, read_half_life, {}, Followed},
      choice("gang.placement", &Policy::whole_gangs, {"partial", "whole"}, Inherited),
      duration("gang.repairTimeout", Kind::Delay, &Policy::repair_timeout, Inherited),
      duration("preemption.delay", Kind::Delay, &Policy::preemption_delay),
      duration("preemption.minRuntime", Kind::Period, &Policy::min_runtime, Followed),
      duration("preemption.notice", Kind::Period, &Policy::notice, Followed),
      {preemption_policy, Kind::Word, read_preemption_policy, {"default", "fence", "disabled"}},
      choice("preemption.withinQueue", &Policy::preempts_within_queue, {"never", "lowerPriority"}, Followed),
      number(priority_offset, Kind::Offset, &Policy::priority_offset),
      choice(priority_policy, &Policy::priority_fence, {"default", "fence"}),
      choice(held_property, &Policy::held, {"false", "true"}, Followed),
      duration("quota.preemption.delay", Kind::Delay, &Policy::quota_preemption_delay),
      duration("runtime.default", Kind::Period, &Policy::default_runtime, Followed),
      duration("runtime.max", Kind::Period, &Policy::max_runtime, Followed),
  };
  return forms;
}

const PropertyForm* form_of_property(std::string_view key) {
  const auto found = std::ranges::find(property_forms(), key, &PropertyForm::key);
  return found == property_forms().end() ? nullptr : &*found;
}

Properties inherit_properties(const Properties& parent, const Properties& own) {
  Properties properties = own;
  for (const auto& [key, value] : parent) properties.try_emplace(key, as_inherited(key, value));
  return properties;
}

Properties dynamic_properties(const Properties& parent, Properties from_template) {
  for (const PropertyForm& form : property_forms()) {
    const auto inherited = form.in_dynamic == InDynamic::FromTemplate ? parent.end() : parent.find(form.key);
    if (inherited != parent.end()) from_template.insert(*inherited);
  }
  return from_template;
}

Properties follow_properties(Properties own, const Properties& of_a_new_queue) {
  for (const PropertyForm& form : property_forms()) {
    if (form.in_dynamic != InDynamic::Followed) continue;
    own.erase(std::string(form.key));
    if (const auto current = of_a_new_queue.find(form.key); current != of_a_new_queue.end()) own.insert(*current);
  }
  return own;
}

QueuePolicy read_policy(const Properties& properties) {
  QueuePolicy policy;
  for (const auto& [key, value] : properties) {
    if (const PropertyForm* form = form_of_property(key)) form->read(value, policy);
  }
  return policy;
}

}  // namespace troupe
