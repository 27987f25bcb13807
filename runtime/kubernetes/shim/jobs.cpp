#include "runtime/kubernetes/shim/jobs.hpp"

#include <algorithm>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/core_values.hpp"

namespace troupe::kube {
namespace {

bool any_has_node(const TaskSet& tasks) {
  return std::any_of(tasks.begin(), tasks.end(), [](const TaskPtr& task) { return !task->node().empty(); });
}

// The oldest real pod. If the gang's true originator has gone, a placeholder still has the definition.
PodPtr originator_of(const Job& job) {
  const auto older = [](const TaskPtr& left, const TaskPtr& right) { return left->pod->created < right->pod->created; };
  const Task& oldest = **std::min_element(job.real.begin(), job.real.end(), older);
  Membership member = *oldest.member;
  for (auto each = job.placeholders.begin(); !member.gang && each != job.placeholders.end(); ++each) {
    if ((*each)->fate != Task::Fate::None) continue;
    member.gang = (*each)->member->gang;
    member.policy_parameters = (*each)->member->policy_parameters;
    member.max_runtime = (*each)->member->max_runtime;
    member.topology = (*each)->member->topology;
    member.queue = (*each)->member->queue;
  }
  auto pod = std::make_shared<Pod>(*oldest.pod);
  pod->member = std::make_shared<const Membership>(std::move(member));
  return pod;
}

}  // namespace

bool Jobs::belongs(const Task& task) const {
  const Pod& pod = *task.pod;
  if (task.gone || !pod.ours()) return false;
  if (task.member ? task.placeholder : pod.placeholder) return true;
  if (task.ended()) return false;
  if (!task.node().empty()) return true;
  // A namespace's annotations are read only once, and its watch may be behind that of the pods.
  return task.fate != Task::Fate::Failed && !pod.gated && !pod.terminating &&
         context_.store.space(pod.space) != nullptr;
}

void Jobs::enrol(const TaskPtr& task) {
  const bool member = belongs(*task);
  if (member && task->job == nullptr) {
    join(task);
  } else if (!member && task->job != nullptr) {
    leave(task);
  }
  if (task->job != nullptr) gangs_.follow(*task->job, task);
}

void Jobs::join(const TaskPtr& task) {
  if (!task->member) {
    task->member = task->pod->member;
    task->placeholder = task->pod->placeholder;
  }
  const Membership& member = *task->member;
  JobPtr& job = jobs_[member.application];
  if (!job) {
    job = std::make_shared<Job>();
    job->id = member.application;
  }
  task->job = job.get();
  (task->placeholder ? job->placeholders : job->real).insert(task);
  context_.touch(*job);
  if (task->placeholder) job->cleared = false;
  if (task->placeholder && job->application) gangs_.seat(*job, task);
  if (task->placeholder || task->bound()) return;
  context_.events.post(task->pod, normal("Scheduling", "Waiting in the application " + excerpt(job->id)));
  gangs_.greet(*task);
}

void Jobs::leave(const TaskPtr& task) {
  Job& job = *std::exchange(task->job, nullptr);
  (task->placeholder ? job.placeholders : job.real).erase(task);
  if (task->placeholder) gangs_.unseat(job, *task);
  context_.touch(job);
  if (!job.real.empty() || (task->placeholder && !job.placeholders.empty())) return;
  job.emptied = context_.timers.now();
  context_.timers.after(context_.options.completing_timeout, [this, weak = job.weak_from_this()] {
    if (const JobPtr idle = weak.lock()) context_.touch(*idle);
  });
}

void Jobs::review(Job& job) {
  if (job.real.empty()) {
    review_idle(job);
    return;
  }
  if (!job.application) submit(job);
  if (job.application) gangs_.review(job);
}

void Jobs::submit(Job& job) {
  const PodPtr originator = originator_of(job);
  const Namespace* space = context_.store.space(originator->space);
  const bool runs = any_has_node(job.real);
  ApplicationSpec spec = application_of(*originator, space, runs || any_has_node(job.placeholders));
  job.application = std::make_shared<Application>(Application{originator});
  gangs_.begin(job, runs, spec);
  if (job.application->stage == Application::Stage::Failed) {
    job.application.reset();
    return;
  }
  if (space != nullptr) {
    for (const std::string& text : space->warnings) context_.events.post(originator, warning("InvalidObject", text));
  }
  context_.options.users->resolve(spec, context_.timers.now());
  context_.inputs.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
  context_.touch_members(job);
}

void Jobs::review_idle(Job& job) {
  const Application* application = job.application.get();
  const bool long_idle = later(job.emptied, context_.options.completing_timeout) <= context_.timers.now();
  // A gang that has begun keeps its places for a while, as its controller may be about to make the next pods.
  if (application == nullptr || application->stage != Application::Stage::Open || long_idle) gangs_.clear(job);
  if (!job.placeholders.empty()) return;
  if (application != nullptr) {
    // The core does not complete one that never asked, nor one that emptied while it was Resuming.
    const bool ending =
        application->state == ApplicationState::Completing || application->state == ApplicationState::Failing;
    if (!application->accepted || (application->has_asked && (ending || !long_idle))) return;
    context_.inputs.emplace_back(RemoveApplication{job.id});
    job.application.reset();
  }
  if (find(job.id) == &job) jobs_.erase(job.id);
}

void Jobs::hear(const ApplicationVerdict& verdict) {
  Job* job = find(verdict.application);
  if (job == nullptr || !job->application) return;
  context_.touch(*job);
  if (verdict.refusal.empty()) {
    job->application->accepted = true;
    return;
  }
  for (const TaskPtr& task : job->real) {
    if (task->node().empty()) pod_writes_.fail(task, "ApplicationRejected", verdict.refusal);
  }
  gangs_.clear(*job);
  end_application(*job);
}

void Jobs::hear(const StateChange& change) {
  Job* job = find(change.application);
  // Until the verdict, the news is of an earlier application with this ID.
  if (job == nullptr || !job->application || !job->application->accepted) return;
  if (change.state == ApplicationState::Expired) return;
  job->application->state = change.state;
  if (change.state == ApplicationState::Failing || change.state == ApplicationState::Resuming) {
    gangs_.time_out(*job, change.state == ApplicationState::Failing);
  } else if (!is_live(change.state)) {
    end_application(*job);
  }
}

// Whatever was put too late for it goes to the next.
void Jobs::end_application(Job& job) {
  job.application.reset();
  for (const TaskSet* tasks : {&job.placeholders, &job.real}) {
    for (const TaskPtr& task : *tasks) {
      if (task->entry) task->entry->stale = true;
    }
  }
  context_.touch_members(job);
  context_.touch(job);
}

Job* Jobs::find(const std::string& id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : found->second.get();
}

}  // namespace troupe::kube
