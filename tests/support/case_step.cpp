#include "tests/support/case_step.hpp"

#include <algorithm>
#include <sstream>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

namespace troupe {
namespace {

using Strings = std::vector<std::string>;

// Split at blanks outside quotes, as a shell would.
Strings shell_words(const std::string& line) {
  Strings words(1);
  char quote = 0;
  for (const char letter : line) {
    if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (quote == 0 && letter == ' ') {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

CaseStep step_of(int line, const std::string& text) {
  CaseStep step{line, text};
  for (const std::string& word : shell_words(text)) {
    const std::size_t equals = word.find('=');
    if (step.verb.empty()) {
      step.verb = word;
    } else if (equals == std::string::npos || word.starts_with('/')) {
      step.words.push_back(word);
    } else {
      step.options[word.substr(0, equals)] = word.substr(equals + 1);
    }
  }
  return step;
}

std::string dedented(const Strings& lines) {
  std::size_t indent = std::string::npos;
  for (const std::string& line : lines) indent = std::min(indent, line.find_first_not_of(' '));
  return absl::StrJoin(lines, "\n", [&](std::string* out, const std::string& line) {
    *out += line.substr(std::min(indent, line.size()));
  });
}

}  // namespace

bool CaseStep::has(const std::string& word) const { return std::find(words.begin(), words.end(), word) != words.end(); }

std::string CaseStep::option(const std::string& key, const std::string& otherwise) const {
  const auto found = options.find(key);
  return found == options.end() ? otherwise : found->second;
}

std::vector<CaseStep> parse_case(const std::string& text) {
  std::vector<CaseStep> steps;
  std::vector<Strings> blocks;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with(' ')) {
      blocks.at(steps.size() - 1).push_back(line);
    } else if (!line.empty() && !line.starts_with('#')) {
      steps.push_back(step_of(number, line));
      blocks.emplace_back();
    }
  }
  for (std::size_t place = 0; place < steps.size(); ++place) steps[place].block = dedented(blocks[place]);
  return steps;
}

Duration seconds_of(const std::string& text) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(std::stod(text)));
}

std::vector<std::string> expand_range(const std::string& word) {
  if (word.find('{') == std::string::npos) return {word};
  static const RE2 form(R"((.*?)\{(\d+)\.\.(\d+)\}(.*))");
  std::string head;
  std::string tail;
  int first = 0;
  int last = 0;
  if (!RE2::FullMatch(word, form, &head, &first, &last, &tail)) return {word};
  Strings words;
  for (int number = first; number <= last; ++number) words.push_back(absl::StrCat(head, number, tail));
  return words;
}

std::string script_of(const std::vector<CaseStep>& steps) {
  std::string text;
  for (const CaseStep& step : steps) {
    text += step.verb;
    for (const std::string& word : step.words) absl::StrAppend(&text, " ", word);
    for (const auto& [key, value] : step.options) absl::StrAppend(&text, " ", key, "=", value);
    if (!step.block.empty()) absl::StrAppend(&text, "\n  ", absl::StrReplaceAll(step.block, {{"\n", "\n  "}}));
    text += '\n';
  }
  return text;
}

std::vector<CaseStep> without_needless_steps(std::vector<CaseStep> steps,
                                             const std::function<bool(const std::vector<CaseStep>&)>& fails) {
  for (std::ptrdiff_t span = std::ssize(steps) / 2; span > 0;) {
    const std::size_t before = steps.size();
    for (std::ptrdiff_t end = std::ssize(steps); end > 1; end -= span) {
      std::vector<CaseStep> fewer = steps;
      fewer.erase(fewer.begin() + std::max<std::ptrdiff_t>(1, end - span), fewer.begin() + end);
      if (fails(fewer)) steps = std::move(fewer);
    }
    if (span > 1 || steps.size() == before) span /= 2;
  }
  return steps;
}

}  // namespace troupe
