#include "tests/simulation/step_generator.hpp"

#include <absl/strings/str_cat.h>

#include "tests/simulation/queue_trees.hpp"
#include "tests/simulation/totals.hpp"

namespace troupe::simulation {
namespace {

CaseStep step_saying(std::string verb, std::vector<std::string> words = {}) {
  return {.verb = std::move(verb), .words = std::move(words)};
}

}  // namespace

StepGenerator::StepGenerator(std::uint64_t seed)
    : dice_(seed),
      batch_(seed % 8 == 0),
      has_flavors_(seed % 4 == 1),
      calm_(dice_.percent(30) || batch_ ? 20 : 0),
      habits_{{20, &StepGenerator::add_job},      {3, &StepGenerator::remove_job},      {30, &StepGenerator::ask},
              {36, &StepGenerator::ask_for_gang}, {6, &StepGenerator::send_again},      {20, &StepGenerator::stop},
              {12, &StepGenerator::confirm},      {5, &StepGenerator::confirm_wrongly}, {3, &StepGenerator::foreign},
              {8, &StepGenerator::add_node},      {8, &StepGenerator::change_node},     {2, &StepGenerator::reload},
              {1, &StepGenerator::restart},       {18, &StepGenerator::pass_time},      {50, &StepGenerator::deliver},
              {3, &StepGenerator::fail_to_start}} {
  // Each seed weights the steps differently, which reaches corners that one even mix would not.
  for (Habit& habit : habits_) {
    habit.weight *= 1 << dice_.between(0, 2);
    total_weight_ += habit.weight;
  }
}

CaseStep StepGenerator::next(const Ledger& ledger) {
  if (++steps_ == 1) return {.verb = "register", .block = tree()};
  if (follow_up_) return *std::exchange(follow_up_, std::nullopt);
  // Some seeds are calm, which lets long exchanges run to their end; in the others more things cross.
  if (dice_.percent(calm_)) return step_saying("check");
  if (!ledger.has_partition && dice_.percent(30)) return {.verb = "reconfigure", .block = tree()};
  if (ledger.nodes.size() < 2 && dice_.percent(50)) return add_node(ledger);
  if (batch_ && dice_.percent(92)) return batch_step(ledger);
  int roll = dice_.between(1, total_weight_);
  const auto habit =
      std::find_if(habits_.begin(), habits_.end(), [&](const Habit& each) { return (roll -= each.weight) <= 0; });
  return (this->*habit->step)(ledger);
}

// Jobs end when the dice say, so some end long before their limits and some long after.
CaseStep StepGenerator::batch_step(const Ledger& ledger) {
  if (dice_.percent(20)) return step_saying("sleep", {dice_.one_of({"0.1", "0.5", "1"})});
  if (dice_.percent(10)) return step_saying("confirm");
  const std::string name = absl::StrCat("job", dice_.between(1, 8));
  const Job& job = at_or_empty(ledger.jobs, name);
  if (!job.live && !job.submission) return job.was_live ? step_saying("check") : submit_batch_job(ledger, name);
  if (dice_.percent(job.ever_allocated ? 60 : 25)) return step_saying("remove-app", {name});
  return deliver(ledger);
}

// Long jobs fill the cluster until a gang must wait. Then come small ones, many of them short enough for a loan.
CaseStep StepGenerator::submit_batch_job(const Ledger& ledger, const std::string& name) {
  const bool gang_waits = std::any_of(ledger.pods.begin(), ledger.pods.end(),
                                      [](auto& pod) { return pod.second.is_placeholder() && !pod.second.allocated(); });
  const bool is_gang = dice_.percent(gang_waits ? 12 : 55);
  const int members = is_gang ? dice_.between(2, 4) : 1;
  const int memory = is_gang || !gang_waits ? 2 : dice_.between(1, 2);
  CaseStep step = step_saying("app", {name});
  step.options = {{"queue", "root.a"}, {"user", dice_.one_of({"ann", "ann", "bo"})}, {"timeout", "7000"}};
  if (dice_.percent(97)) {
    step.options["tag.troupe/maxRuntime"] =
        gang_waits && dice_.percent(60) ? dice_.one_of({"500ms", "1", "3s"}) : dice_.one_of({"10s", "20s", "1m"});
  }
  follow_up_ = step_saying("ask", {name, keys(members), absl::StrCat("memory:", memory)});
  if (is_gang) {
    step.options["gang"] = absl::StrCat("memory:", members * memory);
    if (dice_.percent(10)) step.options["tag.troupe/topology"] = "rack";
    follow_up_->words.emplace_back("placeholder");
    follow_up_->options["group"] = "workers";
  } else if (dice_.percent(15)) {
    step.options["queue"] = "root.b";
  }
  return step;
}

CaseStep StepGenerator::add_job(const Ledger& /*ledger*/) {
  CaseStep step = step_saying("app", {absl::StrCat("job", dice_.between(1, 8))});
  auto& options = step.options;
  if (dice_.percent(15)) {
    options["tag.namespace"] = dice_.one_of({"red", "blue"});
  } else {
    options["queue"] = dice_.one_of({"root.a", "root.a", "root.b", "root.b", "root.p.x", "root.p.y", "root.p.x.deep"});
  }
  options["user"] = dice_.one_of({"ann", "bo", "cy"});
  options["groups"] = options["user"] == "cy" ? "guests" : "staff";
  options["timeout"] = dice_.one_of({"1000", "3000", "7000"});
  options["style"] = dice_.one_of({"Hard", "Soft"});
  if (dice_.percent(50)) options["gang"] = absl::StrCat("memory:", 2 * dice_.between(1, 4));
  if (dice_.percent(50)) options["tag.troupe/maxRuntime"] = dice_.one_of({"1", "3s", "1m"});
  if (dice_.percent(8)) options["tag.troupe/topology"] = "rack";
  if (dice_.percent(15)) options["tag.application.create.force"] = "true";
  return step;
}

CaseStep StepGenerator::remove_job(const Ledger& ledger) { return step_saying("remove-app", {any_job(ledger)}); }

CaseStep StepGenerator::ask(const Ledger& ledger) {
  CaseStep step =
      step_saying("ask", {any_job(ledger, false), keys(dice_.percent(3) ? 10 : dice_.between(1, 3)), size()});
  if (dice_.percent(12)) step.options["on"] = any_node();
  if (dice_.percent(10)) step.options["tag.yunikorn.apache.org/requiredNode"] = any_node();
  if (dice_.percent(30)) step.options["priority"] = dice_.one_of({"-1", "1", "2"});
  if (dice_.percent(15)) step.options["tag.creationTime"] = "1799990000";  // hours ago
  if (dice_.percent(25)) step.words.push_back(dice_.one_of({"originator", "unpreemptable", "never-preempts"}));
  return step;
}

CaseStep StepGenerator::ask_for_gang(const Ledger& ledger) {
  const bool placeholders = dice_.percent(50);
  const std::string job = placeholders ? any_job(ledger, true) : any_pod(ledger, &Pod::is_placeholder).first;
  CaseStep step = step_saying(
      "ask", {job, keys(dice_.percent(50) ? 1 : dice_.between(2, 3)), dice_.percent(80) ? "memory:2" : size()});
  step.options["group"] = dice_.percent(85) ? "workers" : "servers";
  if (placeholders) step.words.emplace_back("placeholder");
  if (dice_.percent(8)) step.options["on"] = any_node();
  if (dice_.percent(placeholders ? 3 : 20)) step.options["tag.yunikorn.apache.org/requiredNode"] = any_node();
  return step;
}

// A repeat, a resize, a pod that the shim has placed itself, or a key that is used again.
CaseStep StepGenerator::send_again(const Ledger& ledger) {
  const auto [job, key] = any_pod(ledger, [](const Pod& pod) { return !pod.sent.taskgroupname().empty(); });
  CaseStep step = step_saying("ask", {job, key, size()});
  if (dice_.percent(35)) step.options["on"] = any_node();
  return step;
}

CaseStep StepGenerator::stop(const Ledger& ledger) {
  const auto [job, key] = any_pod(ledger, &Pod::allocated);
  return step_saying("release", {job, dice_.percent(15) ? "-" : key});
}

CaseStep StepGenerator::confirm(const Ledger& ledger) {
  const PodName name = any_pod(ledger, [](const Pod& pod) { return pod.release.has_value(); });
  const auto pod = ledger.pods.find(name);
  if (pod == ledger.pods.end() || !pod->second.release || dice_.percent(40)) return step_saying("confirm");
  CaseStep step = step_saying("release", {name.first, name.second});
  step.options["type"] = TerminationType_Name(*pod->second.release);
  return step;
}

// Sends a confirmation that is unasked for, repeated, late or of the wrong type.
CaseStep StepGenerator::confirm_wrongly(const Ledger& ledger) {
  const auto [job, key] = any_pod(ledger, &Pod::is_placeholder);
  CaseStep step = step_saying("release", {job, key});
  step.options["type"] = dice_.one_of({"TIMEOUT", "PREEMPTED_BY_SCHEDULER", "PLACEHOLDER_REPLACED"});
  return step;
}

CaseStep StepGenerator::fail_to_start(const Ledger& ledger) {
  const auto [job, key] = any_pod(ledger, &Pod::allocated);
  CaseStep step = step_saying("release", {job, key});
  step.options["type"] = std::to_string(si::v1::TerminationType_MAX + 1);
  return step;
}

CaseStep StepGenerator::foreign(const Ledger& /*ledger*/) {
  const std::string key = dice_.one_of({"f1", "f2"});
  if (dice_.percent(45)) return step_saying("release", {"-", key});
  CaseStep step = step_saying("ask", {"-", key, dice_.one_of({"memory:1", "memory:3,vcore:1"})});
  step.options = {{"on", any_node()}, {"tag.foreign", "default"}};
  return step;
}

CaseStep StepGenerator::add_node(const Ledger& /*ledger*/) {
  CaseStep step = step_saying(dice_.percent(85) ? "node" : "node-drained", {any_node(), capacity()});
  step.options["attr.rack"] = dice_.one_of({"a", "b"});
  return step;
}

CaseStep StepGenerator::change_node(const Ledger& /*ledger*/) {
  const std::string verb = dice_.one_of({"resize", "drain", "undrain", "undrain", "remove-node", "remove-node"});
  CaseStep step = step_saying(verb, {dice_.percent(10) ? "n{1..2}" : any_node()});
  if (verb == "resize") step.words.push_back(capacity());
  return step;
}

CaseStep StepGenerator::reload(const Ledger& /*ledger*/) {
  return {.verb = "reconfigure", .block = dice_.percent(7) ? other_partition() : tree()};
}

CaseStep StepGenerator::restart(const Ledger& /*ledger*/) {
  return step_saying("restart", {dice_.one_of({"shim", "scheduler"})});
}

CaseStep StepGenerator::pass_time(const Ledger& /*ledger*/) {
  if (dice_.percent(1)) return step_saying("jump", {"3600"});
  return step_saying(dice_.percent(70) ? "jump" : "sleep", {dice_.one_of({"0.1", "0.5", "0.5", "1", "2"})});
}

CaseStep StepGenerator::deliver(const Ledger& /*ledger*/) {
  if (dice_.percent(30)) return step_saying("check");
  return step_saying("deliver", {std::to_string(dice_.between(1, dice_.percent(50) ? 10 : 80))});
}

std::string StepGenerator::tree() {
  if (has_flavors_ && dice_.percent(85)) return flavored_tree(dice_);
  return batch_ ? batch_tree(dice_) : random_tree(dice_);
}

std::string StepGenerator::any_node() { return absl::StrCat("n", dice_.between(1, 4)); }

std::string StepGenerator::any_job(const Ledger& ledger, std::optional<bool> gang) {
  if (dice_.percent(15)) gang.reset();
  std::vector<std::string> live;
  for (const auto& [name, job] : ledger.jobs) {
    const bool is_gang = !(job.submission ? job.submission->request : job.request).placeholderask().resources().empty();
    if ((job.live || job.submission) && gang.value_or(is_gang) == is_gang) live.push_back(name);
  }
  return live.empty() || dice_.percent(5) ? absl::StrCat("job", dice_.between(1, 8)) : dice_.any_of(live);
}

PodName StepGenerator::any_pod(const Ledger& ledger, const std::function<bool(const Pod&)>& preferred) {
  const bool choosy = dice_.percent(65);
  std::vector<const PodName*> names;
  for (const auto& [name, pod] : ledger.pods) {
    if (!choosy || preferred(pod)) names.push_back(&name);
  }
  if (!names.empty() && dice_.percent(95)) return *dice_.any_of(names);
  return {any_job(ledger), absl::StrCat("k", dice_.between(0, keys_used_))};
}

std::string StepGenerator::keys(int count) {
  const int first = keys_used_ + 1;
  keys_used_ += count;
  return count == 1 ? absl::StrCat("k", first) : absl::StrCat("k{", first, "..", keys_used_, "}");
}

std::string StepGenerator::size() {
  if (dice_.percent(3))
    return dice_.one_of(
        {"memory:9223372036854775807", "memory:9223372036854775807", "memory:-1", "-", "memory:1,gpu:0"});
  return dice_.one_of({"memory:1", "memory:1", "memory:2", "memory:2", "memory:3", "memory:5", "memory:1,vcore:2",
                       "memory:2,gpu:1", "vcore:1"});
}

std::string StepGenerator::capacity() {
  const int memory = batch_ ? dice_.between(4, 8) : dice_.between(2, 10);
  return absl::StrCat("memory:", memory, dice_.one_of({"", ",vcore:4", ",vcore:4,gpu:2"}));
}

}  // namespace troupe::simulation
