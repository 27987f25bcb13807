#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "messages/time.hpp"

// The syntax of the tests' scripts: a line is a step, and an indented block belongs to the line above it.
namespace troupe {

struct CaseStep {
  int line = 0;
  std::string text;
  std::string verb;
  std::vector<std::string> words;
  std::map<std::string, std::string> options;
  std::string block;

  bool has(const std::string& word) const;
  std::string option(const std::string& key, const std::string& otherwise = "") const;
};

std::vector<CaseStep> parse_case(const std::string& text);

Duration seconds_of(const std::string& text);

// `k{1..3}` stands for k1, k2 and k3.
std::vector<std::string> expand_range(const std::string& word);

// The inverse of `parse_case`, for words without blanks.
std::string script_of(const std::vector<CaseStep>& steps);

// Leaves out steps, but never the first, for as long as `fails` holds for the rest.
std::vector<CaseStep> without_needless_steps(std::vector<CaseStep> steps,
                                             const std::function<bool(const std::vector<CaseStep>&)>& fails);

}  // namespace troupe
