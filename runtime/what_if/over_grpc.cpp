#include "runtime/what_if/over_grpc.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/kubernetes/objects/core_values.hpp"
#include "runtime/kubernetes/shim/gang_rules.hpp"
#include "runtime/what_if/manifests.hpp"
#include "runtime/what_if/node_changes.hpp"
#include "runtime/what_if/reload.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe::what_if {
namespace {

// Keys are unique only within an application.
std::string key_of(const Ask& ask) { return std::to_string(ask.application.size()) + ' ' + ask.application + ask.key; }

Subject subject_of(const Ask& ask) { return {key_of(ask), display_name_of(ask), ask.application}; }

// Stands in for a shim that confirms each release at once, and asks again for each pod that is evicted.
class GrpcRun {
 public:
  GrpcRun(const Question& question, const Origin& origin, PartitionView state, const KeepGoing& keep_going)
      : question_(question),
        origin_(origin),
        state_(std::move(state)),
        recorder_(origin.time, time_of_changes(question, origin)),
        sandbox_(origin, keep_going) {}

  Outcome answer() {
    inputs_ = inputs_to_load(state_);
    for (const Input& input : inputs_) {
      const auto* put = std::get_if<PutAllocation>(&input);
      if (put != nullptr && put->node.empty()) waiting_.emplace(key_of(*put->ask), put->ask);
    }
    settle();
    const Time changed = time_of_changes(question_, origin_);
    run_until(changed);
    add_new_nodes();
    settle();
    if (question_.configuration) sandbox_.core().reconfigure(question_.configuration);
    settle();
    drain();
    settle();
    submit();
    settle();
    const Duration horizon = sandbox_.horizon_for(question_);
    run_until(changed + horizon);
    note_waiting_asks();
    return recorder_.finish(query({.application_summaries = true}).application_summaries, horizon);
  }

 private:
  PartitionView query(Query query) {
    query.partition = question_.partition;
    return sandbox_.core().query(std::move(query));
  }

  NodeViewPtr node_named(const std::string& name) {
    const PartitionView view = query({.nodes = {true, {{name}}}});
    if (view.nodes.empty()) throw unknown_node(name);
    return view.nodes.front();
  }

  void add_new_nodes() {
    std::size_t number = 0;
    for (const NewNodes& wanted : question_.add_nodes) {
      const NodeViewPtr model = node_named(wanted.like);
      const auto capacity = std::make_shared<const Resources>(model->room.capacity);
      for (std::size_t added = 0; added < wanted.count; ++added) {
        const std::string name = name_of_new_node(wanted.like, ++number);
        Tags attributes = model->node->attributes;
        for (auto& [key, value] : attributes) value = value == wanted.like ? name : value;
        inputs_.emplace_back(AddNode{name, std::move(attributes), capacity});
      }
    }
  }

  void drain() {
    for (const std::string& name : std::set(question_.drain.begin(), question_.drain.end())) {
      inputs_.emplace_back(DrainNode{name});
      const NodeViewPtr node = node_named(name);
      for (const Allocation& each : node->allocations) {
        const Ask& ask = *each.ask;
        if (ask.permanent || ask.vacancy || !ask.required_node.empty()) continue;
        inputs_.emplace_back(ReleaseAllocation{ask.application, ask.key, Termination::StoppedByShim});
        evict(ask, name, std::string(drained_why));
      }
    }
  }

  // The protocol has no constraints and the stand-in makes no placeholders, so a gang is placed whole.
  void submit() {
    if (question_.manifests.empty()) return;
    kube::Store store{kube::PodOptions()};
    NewObjects objects(store);
    OutcomeRecorder of_pods(origin_.time, origin_.time);
    const ResourceType pod_count = intern_resource_type("pods").value();
    std::set<std::string> applications;
    for (const ApplicationViewPtr& each : state_.applications) applications.insert(each->spec->name);
    std::vector<std::string> uids;
    submit_manifests(question_, objects, of_pods, sandbox_.now(),
                     [&](const std::vector<std::string>& pods) { uids.insert(uids.end(), pods.begin(), pods.end()); });
    for (const std::string& uid : uids) {
      const kube::Pod& pod = *store.pod(uid);
      if (applications.insert(pod.app_info->application).second) add_application_of(pod, store);
      const std::shared_ptr<Ask> ask = kube::ask_of(pod, nullptr, store.priority_class(pod.app_info->priority_class));
      Resources size = ask->size();
      if (state_.capacity[pod_count] == 0) size -= Resources{{pod_count, size[pod_count]}};
      ask->shape = std::make_shared<const Resources>(std::move(size));
      recorder_.note_submitted(key_of(*ask));
      ask_for(ask);
    }
    recorder_.add_note("Over gRPC, only the sizes, priorities, queues and gangs of the submitted pods count.");
  }

  void add_application_of(const kube::Pod& pod, const kube::Store& store) {
    ApplicationSpec spec = kube::application_of(pod, store.find_namespace(pod.ns), false);
    spec.gang = {};
    if (auto rules = kube::gang_rules_of(pod, store)) spec.gang_rules = std::make_shared<const GangRules>(*rules);
    origin_.registration.users->resolve(spec, origin_.time);
    inputs_.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
  }

  void ask_for(const std::shared_ptr<Ask>& ask) {
    waiting_.emplace(key_of(*ask), ask);
    inputs_.emplace_back(PutAllocation{ask});
  }

  void evict(const Ask& ask, const std::string& node, std::string why, const Eviction* eviction = nullptr) {
    if (ask.placeholder) return;
    recorder_.is_evicted(subject_of(ask), node, std::move(why), eviction, sandbox_.now());
    if (ask.foreign || ask.bare) return;
    const std::shared_ptr<Ask> next = as_sent(ask);
    next->key += "+";
    next->created = next->started = never;
    recorder_.note_replacement(key_of(*next), key_of(ask));
    ask_for(next);
  }

  void run_until(Time end) {
    for (; sandbox_.now() < end; settle()) sandbox_.sleep_until(end);
  }

  void settle() {
    do {
      if (!inputs_.empty()) sandbox_.submit({question_.partition, std::exchange(inputs_, {})});
      for (const Notices& notices : sandbox_.run()) {
        recorder_.take(notices);
        for (const Notice& notice : notices.items) std::visit([this](const auto& each) { handle(each); }, notice);
      }
    } while (!inputs_.empty());
  }

  void handle(const auto& /*other*/) {}

  void handle(const ApplicationVerdict& verdict) {
    if (!verdict.refusal.empty()) rejections_[verdict.application] = verdict.refusal;
  }

  void handle(const Placed& placed) {
    const std::string key = key_of(*placed.ask);
    nodes_[key] = placed.node;
    if (waiting_.erase(key) > 0 && !placed.ask->placeholder)
      recorder_.starts(subject_of(*placed.ask), placed.node->name, sandbox_.now());
  }

  void handle(const AskRefused& refused) {
    const std::string* rejection = kube::find_in(rejections_, refused.ask->application);
    if (waiting_.erase(key_of(*refused.ask)) == 0) return;
    recorder_.fails(subject_of(*refused.ask),
                    rejection != nullptr ? "Its application is rejected: " + *rejection : refused.reason,
                    rejection != nullptr, sandbox_.now());
  }

  void handle(const Released& released) {
    const Ask& ask = *released.ask;
    const auto node = nodes_.extract(key_of(ask));
    if (released.type == Termination::StoppedByShim) return;
    if (node) {
      inputs_.emplace_back(ReleaseAllocation{ask.application, ask.key, released.type});
      evict(ask, node.mapped()->name, std::string(released.message), released.eviction.get());
    } else if (waiting_.erase(key_of(ask)) > 0 && !ask.placeholder) {
      recorder_.fails(subject_of(ask), std::string(released.message), false, sandbox_.now());
    }
  }

  // A gang whose members have not been asked for yet has only its placeholders to show.
  void note_waiting_asks() {
    std::set<std::string> names;
    for (const auto& [key, ask] : waiting_) names.insert(ask->application);
    const PartitionView view = query({.applications = {true, {{names.begin(), names.end()}}}, .ask_reasons = true});
    for (const ApplicationViewPtr& each : view.applications) {
      for (std::size_t index = 0; index < each->asks.size(); ++index) {
        recorder_.still_waits(subject_of(*each->asks[index].ask), sentence_of(*each->reasons[index]), false);
      }
    }
  }

  const Question& question_;
  const Origin& origin_;
  PartitionView state_;
  OutcomeRecorder recorder_;
  Sandbox sandbox_;
  std::vector<Input> inputs_;
  absl::flat_hash_map<std::string, AskPtr> waiting_;  // these two are by key_of()
  absl::flat_hash_map<std::string, NodeRef> nodes_;
  std::map<std::string, std::string> rejections_;  // by application
};

}  // namespace

Outcome answer_over_grpc(const Question& question, const Gateway& gateway, const SchedulerOptions& options,
                         const KeepGoing& keep_going) {
  const Origin origin = origin_of(gateway, options, question.partition);
  PartitionView state = gateway.core().query(state_query(question.partition));
  if (!state.config) throw BadQuestion("there is no partition " + excerpt(question.partition));
  if (question.configuration &&
      std::ranges::count(question.configuration->partitions, state.config->name, &PartitionConfig::name) == 0)
    throw BadQuestion("the configuration has no partition " + excerpt(question.partition) +
                      ", so all its work would fail");
  return GrpcRun(question, origin, std::move(state), keep_going).answer();
}

}  // namespace troupe::what_if
