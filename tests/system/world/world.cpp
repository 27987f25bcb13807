#include "tests/system/world/world.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace troupe::system_simulation {

World::World(const ProcessOptions& options, GpuKind gpu_kind) : process_(options, agenda_, api_, faults_) {
  api_.add_observer(kubelets_);
  api_.offer_gpus_as(gpu_kind);
  for (const char* name : {"ns", "other"}) api_.put(kube::Kind::Namespace, {{"metadata", {{"name", name}}}});
  for (const int priority : {50, 100}) api_.put(kube::Kind::PriorityClass, priority_class_manifest(priority));
  configurations_.emplace_back();
  process_.configure(queues().yaml());
}

void World::play(const CaseStep& step) {
  last_step_ = now();
  if (step.verb == "job") {
    controllers_.emplace_back(Job(step, now()), agenda_, api_);
  } else if (step.verb == "quota") {
    api_.set_resource_quota(step.words.at(0), Amount::limit_of(step.option("max")));
    for (Controller& controller : controllers_) controller.wake();
  } else if (step.verb == "drain") {
    drain(step.words.at(0));
  } else if (step.verb == "fail") {
    faults_.add_failure(step);
  } else if (step.verb == "lag") {
    faults_.add_lag(step);
  } else if (step.verb == "kill") {
    process_.plan(
        {std::stoi(step.option("writes", "0")), seconds_of(step.option("down", "0")), step.has("calls-land")});
  } else if (!play_on_node(step) && !play_on_job(step) && !play_on_queues(step)) {
    throw std::invalid_argument("there is no step called " + step.verb);
  }
}

bool World::play_on_node(const CaseStep& step) {
  if (step.verb != "node" && step.verb != "cordon" && step.verb != "lose" && step.verb != "taint" &&
      step.verb != "resize")
    return false;
  const auto found = api_.nodes().find(step.words.at(0));
  const bool exists = found != api_.nodes().end() && found->second.exists;
  if (step.verb == "node") {
    // A node keeps its size, zone and taint, so this only adds it, brings it back or lifts its cordon.
    Node node{step.words.at(0), Amount::of(step.option("size", "2")), step.option("zone", "x"), step.has("tainted")};
    if (found != api_.nodes().end()) node = found->second;
    if (const auto model = api_.nodes().find(step.option("like")); model != api_.nodes().end())
      node = {node.name, model->second.capacity, model->second.zone, model->second.tainted};
    node.exists = true;
    node.cordoned = false;
    api_.put_node(std::move(node));
  } else if (exists) {
    Node node = found->second;
    node.cordoned |= step.verb == "cordon";
    node.tainted |= step.verb == "taint";
    node.exists = step.verb != "lose";
    if (step.verb == "resize") node.capacity = Amount::of(step.option("size", "2"));
    api_.put_node(std::move(node));
  }
  return true;
}

void World::drain(const std::string& name) {
  const auto found = api_.nodes().find(name);
  if (found == api_.nodes().end() || !found->second.exists) return;
  Node node = found->second;
  node.cordoned = true;
  api_.put_node(std::move(node));
  for (const Pod& pod : pods()) {
    if (pod.node == name && pod.active() && !pod.job->never_ends()) api_.delete_gracefully(pod);
  }
}

bool World::play_on_job(const CaseStep& step) {
  if (step.verb != "delete" && step.verb != "finish" && step.verb != "crash" && step.verb != "delete-placeholder")
    return false;
  const auto controller =
      std::ranges::find_if(controllers_, [&](const Controller& each) { return each.job().name == step.words.at(0); });
  if (controller == controllers_.end()) return true;
  if (step.verb == "delete-placeholder") {
    const auto found = std::ranges::find_if(
        pods(), [&](const Pod& pod) { return pod.placeholder && pod.active() && pod.job == &controller->job(); });
    if (found != pods().end()) api_.delete_gracefully(*found);
  } else if (step.words.size() == 1) {
    step.verb == "finish" ? finish(*controller) : controller->delete_job();
  } else if (const Pod* pod = controller->pod_in(std::stoul(step.words.at(1))); pod != nullptr) {
    if (step.verb == "delete" || pod->job->restarts_always()) api_.delete_gracefully(*pod);
    if (pod->runs()) api_.finish(*pod, step.verb == "finish" ? Ending::Succeeded : Ending::Crashed);
  }
  return true;
}

bool World::play_on_queues(const CaseStep& step) {
  Queues next = queues();
  if (step.verb == "queue") {
    next.by_path["root." + step.words.at(0)] = Queue(step);
  } else if (step.verb == "drop-queue") {
    next.by_path.erase("root." + step.words.at(0));
  } else if (step.verb == "route") {
    next.routes[step.words.at(0)] = "root." + step.words.at(1);
  } else {
    return false;
  }
  // Troupe has not seen a configuration that is replaced before its first start.
  if (process_.started() == never && last_kill() == Time()) configurations_.clear();
  configurations_.emplace_back(configurations_.empty() ? Time() : now(), std::move(next));
  process_.configure(queues().yaml());
  return true;
}

// Pods that always restart never finish, so their job is deleted.
void World::finish(Controller& controller) {
  if (controller.job().restarts_always()) {
    controller.delete_job();
    return;
  }
  for (const Pod& pod : pods()) {
    if (pod.job == &controller.job() && pod.runs() && !pod.placeholder) api_.finish(pod, Ending::Succeeded);
  }
}

void World::advance(Time limit) {
  agenda_.advance_to(now());
  process_.work();
  agenda_.advance_to(process_.sleep_until(std::min(limit, agenda_.next())));
}

void World::end_faults() {
  faults_.clear();
  process_.spare();
}

bool World::end_running_work() {
  bool any = false;
  for (Controller& controller : controllers_) {
    const Job& job = controller.job();
    const auto runs = [&](const Pod& pod) { return pod.job == &job && pod.runs() && !pod.placeholder; };
    if (job.never_ends() || !job.ours() || std::ranges::none_of(pods(), runs)) continue;
    finish(controller);
    any = true;
  }
  return any;
}

void World::delete_jobs() {
  for (Controller& controller : controllers_) controller.delete_job();
}

bool World::any_queues_since(Time since, const std::function<bool(const Queues&)>& test) const {
  for (const auto& [from, queues] : std::views::reverse(configurations_)) {
    if (test(queues)) return true;
    if (from < since) break;
  }
  return false;
}

Time World::quiet_since() const {
  if (process_.started() == never) return now();
  return std::max({api_.last_change(), faults_.over(), process_.started(), last_step_});
}

}  // namespace troupe::system_simulation
