#include "tests/support/case_player.hpp"

#include <algorithm>
#include <stdexcept>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>
#include <nlohmann/json.hpp>

namespace troupe {
namespace {

using Lines = std::vector<std::string>;
constexpr Duration glance = std::chrono::milliseconds(20);

std::string listed(const Lines& lines) { return "[" + absl::StrJoin(lines, "; ") + "]"; }

bool glob_matches(const std::string& pattern, const std::string& text) {
  return fnmatch(absl::StrReplaceAll(pattern, {{"[", "[[]"}}).c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

bool json_contains(const nlohmann::json& actual, const nlohmann::json& wanted) {
  if (wanted.is_null())
    return actual.empty() || actual == 0 || actual == nlohmann::json(false) || actual == nlohmann::json("");
  if (wanted.is_string()) return actual.is_string() && glob_matches(wanted, actual);
  if (wanted.is_object()) {
    const auto fields = wanted.items();
    return actual.is_object() && std::all_of(fields.begin(), fields.end(), [&](const auto& field) {
             return json_contains(actual.value(field.key(), nlohmann::json()), field.value());
           });
  }
  if (!wanted.is_array()) return actual == wanted;
  return actual.is_array() && std::all_of(wanted.begin(), wanted.end(), [&](const auto& each) {
           return std::any_of(actual.begin(), actual.end(),
                              [&](const auto& item) { return json_contains(item, each); });
         });
}

void check_state_order(const Lines& required, const Lines& events) {
  std::map<std::string, Lines> by_application;
  for (const std::string& line : required) {
    if (line.starts_with("state ")) by_application[Lines(absl::StrSplit(line, ' ')).at(1)].push_back(line);
  }
  for (const auto& entry : by_application) {
    const Lines& wanted = entry.second;
    Lines seen;
    std::copy_if(events.begin(), events.end(), std::back_inserter(seen),
                 [&](const std::string& event) { return std::count(wanted.begin(), wanted.end(), event) > 0; });
    if (listed(wanted).find('*') == std::string::npos && seen != wanted) {
      throw std::runtime_error("states out of order: " + listed(seen));
    }
  }
}

}  // namespace

std::string CasePlayer::play(const std::string& text) {
  for (const CaseStep& step : parse_case(text)) {
    try {
      play(step);
    } catch (const std::exception& mismatch) {
      return absl::StrCat("line ", step.line, ": ", step.text, ": ", mismatch.what());
    }
  }
  return {};
}

void CasePlayer::play(const CaseStep& step) {
  if (const auto request = request_of(step)) {
    scheduler_.send(*request);
    if (step.verb == "node" || step.verb == "node-drained") await_verdicts(step, "node");
    if (step.verb == "app") await_verdicts(step, "app");
  } else if (step.verb == "register" || step.verb == "reconfigure") {
    configure(step);
  } else if (step.verb == "confirm") {
    confirm();
  } else if (step.verb == "sleep") {
    collect(seconds_of(step.words.at(0)));
  } else if (step.verb == "expect") {
    expect(step);
  } else if (step.verb == "get") {
    get(step);
  } else {
    throw std::runtime_error("no such step");
  }
}

void CasePlayer::configure(const CaseStep& step) {
  const std::string refusal = step.verb == "register" ? scheduler_.register_with(step.block, step.options)
                                                      : scheduler_.reconfigure(step.block, step.options);
  if (refusal.empty() == step.has("rejected")) throw std::runtime_error(refusal.empty() ? "it was accepted" : refusal);
}

void CasePlayer::await_verdicts(const CaseStep& step, const std::string& kind) {
  collect(std::chrono::milliseconds(1));
  Lines wanted;
  for (const std::string& name : expand_range(step.words.at(0))) {
    wanted.push_back(absl::StrCat(kind, step.has("rejected") ? "-rejected " : "-accepted ", name));
  }
  Matching matching = match(wanted);
  if (!matching.missing.empty())
    throw std::runtime_error("missing " + listed(matching.missing) + ", saw " + listed(events_));
  events_ = std::move(matching.rest);
}

void CasePlayer::confirm() {
  if (!confirmations_.has_releases()) throw std::runtime_error("no release awaits confirmation");
  scheduler_.send(std::exchange(confirmations_, {}));
}

void CasePlayer::expect(const CaseStep& step) {
  Lines required;
  Lines optional;
  for (const auto line : absl::StrSplit(step.block, '\n', absl::SkipWhitespace())) {
    for (const std::string& pattern : expand_range(std::string(line))) {
      const bool is_optional = pattern.starts_with("? ");
      (is_optional ? optional : required).push_back(pattern.substr(is_optional ? 2 : 0));
    }
  }
  const Time deadline = scheduler_.core().now() + seconds_of(step.option("within", "5"));
  while (!match(required).missing.empty() && scheduler_.core().now() < deadline) collect(glance);
  const Duration quiet = seconds_of(step.option("quiet", "0.35"));
  for (Duration silence{}; silence < quiet;) silence = collect(glance) ? Duration() : silence + glance;

  auto [missing, unexpected] = match(required);
  std::erase_if(unexpected, [&](const std::string& event) {
    return std::any_of(optional.begin(), optional.end(), [&](const auto& each) { return glob_matches(each, event); });
  });
  if (!missing.empty() || !unexpected.empty()) {
    throw std::runtime_error("missing " + listed(missing) + ", unexpected " + listed(unexpected));
  }
  check_state_order(required, std::exchange(events_, {}));
}

void CasePlayer::get(const CaseStep& step) {
  const Time deadline = scheduler_.core().now() + seconds_of(step.option("within", "5"));
  for (collect(Duration());; collect(5 * glance)) {
    scheduler_.health().run_if_due();
    HttpResponse response = scheduler_.get(step.words.at(0));
    if (response.status == 301 && !step.options.contains("status"))
      response = scheduler_.get(response.headers.at("Location"));
    const bool is_json = response.content_type.starts_with("application/json");
    const nlohmann::json body = is_json ? nlohmann::json::parse(response.body) : nlohmann::json(response.body);
    if (response.status == std::stoi(step.option("status", "200")) &&
        (step.block.empty() || json_contains(body, nlohmann::json::parse(step.block))) &&
        (!step.options.contains("length") || body.size() == std::stoul(step.option("length")))) {
      return;
    }
    if (scheduler_.core().now() >= deadline)
      throw std::runtime_error(absl::StrCat(response.status, " ", response.body));
  }
}

// Returns whether anything came.
bool CasePlayer::collect(Duration wait) {
  scheduler_.core().advance(wait);
  const std::vector<WireResponse> responses = scheduler_.take_responses();
  for (const WireResponse& response : responses) {
    for (std::string& event : events_of(response)) events_.push_back(std::move(event));
    const auto* allocations = std::get_if<si::v1::AllocationResponse>(&response);
    if (allocations == nullptr) continue;
    for (const si::v1::AllocationRelease& release : allocations->released()) {
      if (release.terminationtype() == si::v1::STOPPED_BY_RM) continue;
      *confirmations_.mutable_releases()->add_allocationstorelease() = release;
    }
  }
  return !responses.empty();
}

// Exact patterns choose first, so that a wildcard cannot take their event.
CasePlayer::Matching CasePlayer::match(Lines patterns) const {
  std::sort(patterns.begin(), patterns.end(), [](const std::string& left, const std::string& right) {
    return std::count(left.begin(), left.end(), '*') < std::count(right.begin(), right.end(), '*');
  });
  Matching matching{.rest = events_};
  for (const std::string& pattern : patterns) {
    const auto found = std::find_if(matching.rest.begin(), matching.rest.end(),
                                    [&](const std::string& event) { return glob_matches(pattern, event); });
    if (found == matching.rest.end()) {
      matching.missing.push_back(pattern);
    } else {
      matching.rest.erase(found);
    }
  }
  return matching;
}

std::string play_case(const std::string& text, std::uint64_t seed) {
  VirtualScheduler scheduler(seed);
  return CasePlayer(scheduler).play(text);
}

}  // namespace troupe
