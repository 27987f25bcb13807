#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/config/document.hpp"
#include "runtime/config/fields.hpp"

namespace troupe::config {

// `provided`, `user`, `fixed` or `tag`.
std::string_view rule_name(PlacementRule::Kind kind);

// Reads the placement rules of one document, and reports what is wrong with a rule whatever the queues are.
class RuleReader {
 public:
  explicit RuleReader(Reporter report) : report_(report) {}

  WrittenRule read(const YamlNode& node, std::size_t depth = 1);

 private:
  void check_value(const WrittenRule& rule, int line) const;
  void read_filter(const YamlNode& node, WrittenRule& rule);
  NameMatcher read_matcher(const Fields& filter, std::string_view key, bool (*is_name)(std::string_view));
  bool admit_pattern(std::string_view pattern, int line);

  Reporter report_;
  std::size_t patterns_ = 0;
  std::size_t pattern_bytes_ = 0;
  bool gave_up_on_patterns_ = false;  // a bound was broken, so compiling more would only delay the refusal
};

}  // namespace troupe::config
