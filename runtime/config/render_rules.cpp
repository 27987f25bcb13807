#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "messages/names.hpp"
#include "runtime/config/render.hpp"
#include "runtime/config/rule_reader.hpp"

namespace troupe {
namespace {

using nlohmann::json;

void add_matcher(json& filter, const std::string& subject, const NameMatcher& matcher) {
  if (matcher.pattern) filter[subject + "Exp"] = matcher.pattern->pattern();
  if (!matcher.names.empty()) filter[subject + "List"] = matcher.names;
}

json rule_as_json(const PlacementRule& rule) {
  const auto as_text = [](bool value) { return value ? "true" : "false"; };
  json result{{"name", config::rule_name(rule.kind)}};
  json& parameters = result["parameters"];
  parameters["create"] = as_text(rule.create);
  if (rule.kind == PlacementRule::Kind::Tag) parameters["tagName"] = rule.value;
  if (rule.kind == PlacementRule::Kind::Fixed) {
    parameters["queue"] = rule.value;
    parameters["qualified"] = as_text(is_at_or_below(rule.value, root_queue));
  }
  if (rule.filter) {
    json& filter = result["filter"];
    filter["type"] = rule.filter->allow ? "allow" : "deny";
    add_matcher(filter, "user", rule.filter->users);
    add_matcher(filter, "group", rule.filter->groups);
  }
  if (rule.parent) result["parentRule"] = rule_as_json(*rule.parent);
  return result;
}

}  // namespace

std::string rules_as_json(const std::vector<PlacementRule>& rules) {
  json result = json::array();
  for (const PlacementRule& rule : rules) result.push_back(rule_as_json(rule));
  result.push_back({{"name", "recovery"}, {"parameters", {{"queue", recovery_queue}}}});
  return result.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace troupe
