#include "runtime/what_if/on_kubernetes.hpp"

#include <algorithm>
#include <limits>

#include "runtime/what_if/manifests.hpp"
#include "runtime/what_if/node_changes.hpp"

namespace troupe::what_if {
namespace {

class KubernetesRun {
 public:
  KubernetesRun(const Origin& origin, Time changed, ClusterCopy copy, const KeepGoing& keep_going)
      : registration_(std::make_shared<const Registration>(origin.registration)),
        group_sources_(origin.group_sources),
        store_(std::move(copy.store)),
        changed_(changed),
        recorder_(origin.time, changed),
        sandbox_(origin, keep_going),
        shim_(*store_, for_sandbox(std::move(copy.shim))),
        cluster_(objects_, shim_, recorder_, origin.time) {}

  Outcome answer(const Question& question) {
    std::vector<kube::PodPtr> running;
    for (const kube::PodPtr& pod : store_->pods()) {
      if (question.lists_running && is_live(*pod) && !pod->node.empty()) running.push_back(pod);
    }
    // The cluster is loaded under the configuration in force, as running pods keep the queues that it gave them.
    settle();
    for (const kube::PodPtr& pod : running) recorder_.runs(cluster_.subject_of(*pod), pod->size);
    run_until(changed_);
    apply(question);
    settle();
    const Duration horizon = sandbox_.horizon_for(question);
    run_until(changed_ + horizon);
    const PartitionView view = sandbox_.core().query({.partition = question.partition, .application_summaries = true});
    note_waiting_pods();
    return recorder_.finish(view.application_summaries, horizon);
  }

 private:
  static bool is_live(const kube::Pod& pod) { return pod.ours() && !pod.placeholder && !pod.terminating; }

  kube::ShimOptions for_sandbox(kube::ShimOptions options) {
    options.registration = [this] { return registration_; };
    options.qps = options.burst = std::numeric_limits<std::int32_t>::max();
    options.writes = kube::Writes::Decisions;
    options.space.clear();
    return options;
  }

  void reconfigure(const std::shared_ptr<const Configuration>& configuration) {
    Registration next = *registration_;
    next.configuration = configuration;
    if (configuration->group_resolver != registration_->configuration->group_resolver)
      next.users = make_resolver(*configuration, group_sources_);
    registration_ = std::make_shared<const Registration>(std::move(next));
    sandbox_.core().reconfigure(configuration);
  }

  // The new nodes come first, so that nobody is evicted for room that they bring.
  void apply(const Question& question) {
    add_nodes(question, objects_);
    finish_change();
    if (question.configuration) reconfigure(question.configuration);
    finish_change();
    drain_nodes(question, *store_, cluster_, recorder_);
    finish_change();
    submit_manifests(question, objects_, recorder_, sandbox_.now(), [this](const std::vector<std::string>& pods) {
      for (const std::string& uid : pods) {
        const std::string& ns = store_->pod(uid)->ns;
        if (store_->find_namespace(ns) == nullptr) throw BadQuestion("there is no namespace " + excerpt(ns));
      }
      settle();
    });
  }

  // The next change comes an instant later, so that the delays which follow from the two end in their order too.
  void finish_change() {
    settle();
    run_until(sandbox_.now() + std::chrono::nanoseconds(1));
  }

  void run_until(Time end) {
    for (; sandbox_.now() < end; settle()) sandbox_.sleep_until(std::min({end, next_step_, cluster_.next()}));
  }

  // Does all that happens at this moment.
  void settle() {
    const Time now = sandbox_.now();
    for (bool has_news = true; has_news;) {
      cluster_.advance_to(now);
      kube::Effects effects = shim_.step(now);
      next_step_ = effects.next_step;
      for (Request& request : effects.requests) sandbox_.submit(std::move(request));
      for (const kube::NumberedCall& each : effects.calls) shim_.take(each.id, cluster_.handle(each.call));
      std::vector<Notices> batches = sandbox_.run();
      has_news = !effects.calls.empty() || !batches.empty() || std::min(next_step_, cluster_.next()) <= now ||
                 cluster_.release_claims();
      for (Notices& notices : batches) {
        recorder_.take(notices);
        cluster_.take(notices);
        shim_.take(std::move(notices));
      }
    }
  }

  void note_waiting_pods() {
    for (const kube::PodPtr& pod : store_->pods()) {
      if (!is_live(*pod) || !pod->node.empty()) continue;
      kube::PodStanding standing = shim_.standing_of(pod->uid);
      if (pod->gated) standing.why = "It has a scheduling gate.";
      if (standing.why.empty()) standing.why = "It has not waited long enough to be given a reason.";
      recorder_.still_waits(cluster_.subject_of(*pod), std::move(standing.why), standing.rejected);
    }
  }

  std::shared_ptr<const Registration> registration_;
  GroupSources group_sources_;
  std::unique_ptr<kube::Store> store_;
  NewObjects objects_{*store_};
  Time changed_;
  OutcomeRecorder recorder_;
  Sandbox sandbox_;
  kube::Shim shim_;
  StandIn cluster_;
  Time next_step_ = never;
};

}  // namespace

Outcome answer_on_kubernetes(const Question& question, const Origin& origin, ClusterCopy copy,
                             const KeepGoing& keep_going) {
  if (question.partition != default_partition)
    throw BadQuestion("on Kubernetes, all pods are in the partition default");
  const auto run =
      std::make_shared<KubernetesRun>(origin, time_of_changes(question, origin), std::move(copy), keep_going);
  Outcome outcome = run->answer(question);
  outcome.remains = run;
  return outcome;
}

}  // namespace troupe::what_if
