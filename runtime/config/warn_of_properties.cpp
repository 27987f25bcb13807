#include <algorithm>
#include <array>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/config/spelling.hpp"
#include "runtime/config/warnings.hpp"
#include "runtime/config/yaml_scalar.hpp"

namespace troupe::config {
namespace {

constexpr std::string_view sort_key = "application.sort.policy";
constexpr std::string_view backoff_key = "application.unschedasks.backoff";
constexpr std::string_view backoff_delay_key = "application.unschedasks.backoff.delay";
constexpr std::string_view quota_delay_key = "quota.preemption.delay";
constexpr std::string_view gang_key = "gang.placement";
constexpr std::string_view within_queue_key = "preemption.withinQueue";
constexpr std::string_view min_runtime_key = "preemption.minRuntime";
constexpr std::string_view notice_key = "preemption.notice";
constexpr std::string_view default_runtime_key = "runtime.default";
constexpr std::string_view max_runtime_key = "runtime.max";

std::string unknown_property(const std::string& key) {
  static constexpr auto queue_keys = std::to_array<std::string_view>({"maxapplications", "submitacl", "adminacl"});
  std::vector<std::string_view> keys;
  for (const PropertyForm& form : property_forms()) keys.push_back(form.key);
  std::string meant(closest(key, keys));
  for (const std::string_view known : keys) {
    const bool is_part = key.size() >= 4 && (known.ends_with('.' + key) || known.starts_with(key + '.'));
    if (meant.empty() && is_part) meant = known;
  }
  if (lower_case(key).ends_with("maxruntime")) meant = max_runtime_key;
  if (lower_case(key).ends_with("defaultruntime")) meant = default_runtime_key;
  if (const std::string_view own = closest(key, queue_keys); !own.empty()) {
    meant = fmt::format("the queue's key {}, outside properties", own);
  }
  return fmt::format("the property {} is unknown, and has no effect{}", excerpt(key),
                     meant.empty() ? "; for a note, use a comment" : did_you_mean(meant));
}

std::string word_advice(const std::string& value, const std::vector<std::string_view>& words) {
  std::string_view meant = closest(value, words);
  if (const auto truth = parse_boolean(value)) {
    const auto word = std::find(words.begin(), words.end(), *truth ? "enabled" : "disabled");
    if (word != words.end()) meant = *word;
    if (words.back() == "true") meant = *truth ? "true" : "false";
  }
  return meant.empty() ? fmt::format("; use {}", fmt::join(words, " or ")) : did_you_mean(meant);
}

// What to write in place of a property's value. Empty if the value is valid.
std::string value_advice(const std::string& key, const std::string& value, const PropertyForm& form) {
  switch (form.kind) {
    case PropertyForm::Kind::Word: {
      const bool is_default = lower_case(value) == form.words.front();
      return is_default || read_policy({{key, value}}) != QueuePolicy() ? "" : word_advice(value, form.words);
    }
    case PropertyForm::Kind::Offset: {
      std::int32_t offset = 0;
      return absl::SimpleAtoi(value, &offset) ? "" : "; use a whole number from -2147483648 to 2147483647";
    }
    case PropertyForm::Kind::Count: {
      std::uint64_t count = 0;
      return absl::SimpleAtoi(value, &count) ? "" : "; use a number of asks, such as 10";
    }
    case PropertyForm::Kind::Delay:
      return parse_duration(value) > Duration::zero() ? "" : duration_advice(value);
    case PropertyForm::Kind::Span:
      return parse_span(value) >= Duration::zero() ? "" : duration_advice(value);
    case PropertyForm::Kind::Period:
      return parse_duration(value) >= Duration::zero() ? "" : duration_advice(value);
  }
  return "";
}

// What a subtree holds, its own queue included.
struct SubtreeFacts {
  bool has_leaf = false;
  bool backs_off = false;
  bool has_quota_delay = false;
  bool may_be_evicted = false;     // some queue that takes applications is not `disabled`
  bool default_may_apply = false;  // in some such queue, runtime.max does not cap runtime.default
};

// The facts of a queue that takes applications.
SubtreeFacts facts_of_leaf(const QueuePolicy& policy) {
  const RuntimeRules runtime = policy.runtime_rules();
  return {.may_be_evicted = !policy.preemption_disabled, .default_may_apply = runtime.by_default <= runtime.at_most};
}

// Where in the queue tree a map of properties stands.
struct PropertyPlace {
  const WrittenPartition& partition;
  bool is_root = false;
  bool is_template = false;
  bool is_leaf = false;
  SubtreeFacts below;
  QueuePolicy policy;  // with what is inherited
  bool is_below_held = false;
};

// Why another property cancels this one. Empty if none does.
std::string_view why_cancelled(std::string_view key, const PropertyPlace& place) {
  if (key == backoff_delay_key && !place.below.backs_off) {
    return "no application is set aside; did you mean to set application.unschedasks.backoff too?";
  }
  if (key == gang_key && place.is_leaf && place.policy.fair) {
    return "a queue that sorts fairly rejects gangs with task groups; did you mean application.sort.policy: fifo?";
  }
  if ((key == within_queue_key || key == min_runtime_key) && !place.below.may_be_evicted) {
    return "preemption.policy is disabled, so no ask evicts this work; did you mean preemption.policy: default?";
  }
  if (key == default_runtime_key && !facts_of_leaf(place.policy).default_may_apply && !place.below.default_may_apply) {
    return "it is above runtime.max, which caps it; did you mean a lower default, or a higher runtime.max?";
  }
  return "";
}

// Why a valid property has no effect in this place. Empty if it may have one.
std::string_view why_ineffective(std::string_view key, const std::string& value, const PropertyPlace& place) {
  const QueuePolicy alone = read_policy({{std::string(key), value}});
  if (key == held_property && !alone.held && place.is_below_held) {
    return "a queue above it is held, and that holds all below; did you mean to hold only its other children?";
  }
  if (alone == QueuePolicy()) return "";
  // Quota preemption and asks that require a node have victims too, whatever the partition says.
  if (key.starts_with("preemption.") && key != notice_key && place.partition.queue_preemption == false) {
    return "the partition's preemption is off; did you mean to set preemption.enabled: true?";
  }
  if (key == quota_delay_key && place.is_template) {
    return "the max of a dynamic queue never evicts; did you mean to set it on a configured queue?";
  }
  if (key == quota_delay_key && place.partition.quota_preemption != true) {
    return "quota preemption is off; did you mean to set the partition's preemption.quotapreemptionenabled: true?";
  }
  if (place.is_root && (key.starts_with("priority.") || alone.preemption_fence)) {
    return "it is not inherited, and nothing lies outside the root; did you mean to set it on a child?";
  }
  const bool is_for_leaves =
      key == sort_key || key == "preemption.delay" || key.starts_with(backoff_key) || alone.preemption_disabled;
  if (is_for_leaves && !place.below.has_leaf) {
    return "only leaves read it, and dynamic ones do not inherit it; did you mean to put it in childtemplate?";
  }
  return why_cancelled(key, place);
}

void warn_of_property_map(const Properties& properties, const Lines& lines, const PropertyPlace& place,
                          const Reporter& report) {
  for (const auto& [key, value] : properties) {
    const int line = lines.at(key);
    const PropertyForm* form = form_of_property(key);
    if (form == nullptr) {
      report(line, report.full() ? "" : unknown_property(key));
    } else if (value.empty()) {
      continue;
    } else if (const std::string advice = value_advice(key, value, *form); !advice.empty()) {
      report(line, fmt::format("{}: {} is ignored, and the default applies{}", key, excerpt(value), advice));
    } else if (const std::string_view cause = why_ineffective(key, value, place); !cause.empty()) {
      report(line, fmt::format("{} has no effect here: {}", key, cause));
    }
  }
}

Properties known_among(const Properties& properties) {
  Properties known;
  for (const auto& entry : properties) {
    if (form_of_property(entry.first) != nullptr) known.insert(entry);
  }
  return known;
}

SubtreeFacts warn_of_properties_below(const WrittenPartition& partition, const WrittenQueue& queue,
                                      const std::string& path, const Properties& above, ErrorList& warnings) {
  const Properties in_force = inherit_properties(above, known_among(queue.properties));
  const QueuePolicy policy = read_policy(in_force);
  const WrittenTemplate& child_template = queue.child_template;
  const QueuePolicy dynamic = read_policy(dynamic_properties(in_force, child_template.properties));
  // A parent with a template, or with no children, stands for its dynamic leaves.
  SubtreeFacts facts;
  const bool takes_applications = queue.children.empty() || !child_template.properties.empty();
  if (takes_applications) facts = facts_of_leaf(queue.parent ? dynamic : policy);
  facts.has_leaf = !queue.parent;
  facts.backs_off = policy.backoff_asks > 0;
  facts.has_quota_delay = queue.properties.contains(quota_delay_key);
  for (const WrittenQueue& child : queue.children) {
    const SubtreeFacts below =
        warn_of_properties_below(partition, child, child_path(path, child.name), in_force, warnings);
    facts.has_leaf |= below.has_leaf;
    facts.backs_off |= below.backs_off;
    facts.has_quota_delay |= below.has_quota_delay;
    facts.may_be_evicted |= below.may_be_evicted;
    facts.default_may_apply |= below.default_may_apply;
  }
  const Reporter report(warnings, path);
  warn_of_property_map(queue.properties, queue.property_lines,
                       {.partition = partition,
                        .is_root = &queue == &partition.root,
                        .is_leaf = !queue.parent,
                        .below = facts,
                        .policy = policy,
                        .is_below_held = read_policy(above).held},
                       report);

  SubtreeFacts of_dynamic = facts_of_leaf(dynamic);
  of_dynamic.has_leaf = true;
  of_dynamic.backs_off = dynamic.backoff_asks > 0;
  warn_of_property_map(child_template.properties, child_template.property_lines,
                       {.partition = partition,
                        .is_template = true,
                        .is_leaf = true,
                        .below = of_dynamic,
                        .policy = dynamic,
                        .is_below_held = policy.held},
                       report);
  return facts;
}

}  // namespace

std::string duration_advice(std::string_view text) {
  if (parse_duration(text)) return "; use a duration above zero, such as 1s";
  const std::string with_unit = std::string(text) + 's';
  if (text.find_first_not_of("0123456789.") == std::string_view::npos && parse_duration(with_unit)) {
    return did_you_mean(excerpt(with_unit));
  }
  return "; write a duration such as 30s, 5m or 1h30m";
}

void warn_of_properties(const WrittenPartition& partition, ErrorList& warnings) {
  const SubtreeFacts facts = warn_of_properties_below(partition, partition.root, std::string(root_queue), {}, warnings);
  if (partition.quota_preemption == true && !facts.has_quota_delay) {
    warnings.add(partition.quota_preemption_line, {},
                 "quotapreemptionenabled has no effect alone; did you mean to give a queue the property "
                 "quota.preemption.delay?");
  }
}

}  // namespace troupe::config
