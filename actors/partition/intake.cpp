#include "actors/partition/intake.hpp"

#include <fmt/format.h>

#include "actors/partition/admissions.hpp"
#include "actors/partition/holds.hpp"
#include "actors/planner/preemption/evictions.hpp"
#include "messages/ask_flaw.hpp"

namespace troupe {
namespace {

template <class... Kinds>
bool is(const Input& input) {
  return (std::holds_alternative<Kinds>(input) || ...);
}

bool concerns_applications(const Input& input) {
  return is<PutAllocation, ReleaseAllocation, AddApplication, SetGangRules, ActOn, RemoveApplication>(input);
}

}  // namespace

void Intake::begin_round(Time now) {
  now_ = now;
  removed_a_node_ = false;
  named_an_application_ = false;
  unsettled_names_.clear();
  expected_nodes_.clear();
}

bool Intake::take(Request& request) {
  if (must_wait(request)) return false;
  for (Input& input : request.inputs) {
    named_an_application_ |= concerns_applications(input);
    std::visit([this](auto& each) { handle(each); }, input);
  }
  return true;
}

// Node removals and application inputs never share a round: the applications would hear of the lost node only after
// their own inputs, whatever the order of arrival.
bool Intake::must_wait(const Request& request) const {
  return std::any_of(request.inputs.begin(), request.inputs.end(), [this](const Input& input) {
    if (is<RemoveNode>(input)) return named_an_application_;
    if (removed_a_node_) return concerns_applications(input);
    return is<AddApplication>(input) && unsettled_names_.contains(std::get<AddApplication>(input).spec->name);
  });
}

void Intake::handle(AddNode& input) {
  NodeVerdict verdict{input.node};
  if (input.node.empty()) {
    verdict.refusal = "the node ID is empty";
  } else if (model_.nodes.find(input.node) != nullptr) {
    verdict.refusal = "a node with this ID exists already";
  } else {
    const NodeRef node = model_.add_node(std::move(input.node), std::move(input.attributes));
    recorder_.add(now_, {.kind = EventRecord::Kind::NodeAdded, .place = node->name}, input.capacity);
    record_node(input.drained ? EventRecord::Kind::NodeClosed : EventRecord::Kind::NodeOpened, node);
    outgoing_.add_node(node);
    expected_nodes_[node->slot] = {input.capacity->positive(), input.drained};
    outgoing_.post(node->slot, to_node::SetCapacity{std::move(input.capacity)});
    match_flavors(*node, input.traits);
    if (input.traits) outgoing_.post(node->slot, to_node::SetTraits{std::move(input.traits)});
    if (input.drained) outgoing_.post(node->slot, to_node::SetDrained{true});
    devices_.note_node(node->slot);
  }
  notices_.emplace_back(std::move(verdict));
}

void Intake::handle(ResizeNode& input) {
  const NodeIndex::Entry* entry = model_.nodes.find(input.node);
  if (entry == nullptr) return;
  if (const Resources capacity = input.capacity->positive();
      std::exchange(expected(*entry).capacity, capacity) != capacity) {
    recorder_.add(now_, {.kind = EventRecord::Kind::NodeResized, .place = input.node}, input.capacity);
  }
  outgoing_.post(entry->node->slot, to_node::SetCapacity{std::move(input.capacity)});
}

void Intake::handle(RelabelNode& input) {
  const NodeIndex::Entry* entry = model_.nodes.find(input.node);
  if (entry == nullptr) return;
  match_flavors(*entry->node, input.traits);
  outgoing_.post(entry->node->slot, to_node::SetTraits{std::move(input.traits)});
}

void Intake::match_flavors(const NodeIdentity& node, const NodeTraitsPtr& traits) {
  if (model_.match_flavors(node, traits)) outgoing_.post(node.slot, to_node::SetFlavors{model_.flavors.of(node.slot)});
}

void Intake::handle(DrainNode& input) {
  const NodeIndex::Entry* entry = model_.nodes.find(input.node);
  if (entry == nullptr) return;
  if (std::exchange(expected(*entry).drained, input.drained) != input.drained) {
    record_node(input.drained ? EventRecord::Kind::NodeClosed : EventRecord::Kind::NodeOpened, entry->node);
  }
  outgoing_.post(entry->node->slot, to_node::SetDrained{input.drained});
}

void Intake::handle(RemoveNode& input) {
  const NodeIndex::Entry* entry = model_.nodes.find(input.node);
  if (entry == nullptr) return;
  const NodeRef node = entry->node;
  record_node(EventRecord::Kind::NodeClosed, node);
  record_node(EventRecord::Kind::NodeRemoved, node);
  outgoing_.post(node->slot, to_node::Remove{});
  model_.nodes.remove(node);
  devices_.forget_node(node->slot);
  removed_a_node_ = true;
}

Intake::ExpectedNode& Intake::expected(const NodeIndex::Entry& entry) {
  const NodeRoom& room = entry.room;
  const Resources& advertised = room.devices ? room.devices->advertised : room.capacity;
  return expected_nodes_.try_emplace(entry.node->slot, ExpectedNode{advertised, room.drained}).first->second;
}

void Intake::record_node(EventRecord::Kind kind, const NodeRef& node, const Ask* foreign) {
  if (foreign == nullptr) {
    recorder_.add(now_, {.kind = kind, .place = node->name});
  } else {
    recorder_.add(now_, {.kind = kind, .name = foreign->key, .place = node->name, .pod = pod_name_of(*foreign)},
                  foreign->shape);
  }
}

void Intake::handle(AddApplication& input) {
  const ApplicationSpec& spec = *input.spec;
  if (spec.name.empty() || model_.applications.find(spec.name) != nullptr) {
    const char* reason = spec.name.empty() ? "the application ID is empty" : "an application with this ID is live";
    notices_.emplace_back(ApplicationVerdict{spec.name, reason});
    record_rejection(spec, reason);
    return;
  }
  QueueIndex& queues = model_.queues;
  Placement placement = queue_for(spec, model_);
  if (!placement.refusal.empty()) {
    reject(std::move(input.spec), std::move(placement.refusal));
    return;
  }
  for (const QueueEntry* created : queues.create(placement.queue, spec.admission.get())) {
    outgoing_.work_for(created->id).settings = created->settings;
    past_use_.note_added(*created);
    recorder_.add(now_, {.kind = EventRecord::Kind::DynamicQueueAdded, .place = created->settings->path});
  }
  const QueueId leaf = queues.find(placement.queue)->id;
  queues.add_application(leaf);
  if (!spec.gang.empty()) unsettled_names_.insert(spec.name);
  ApplicationEntry& application = model_.applications.add(input.spec, queues, leaf);
  ApplicationWork& work = outgoing_.work_for(application.id);
  work.joins = std::move(input.spec);
  work.events.emplace_back(to_application::Admit{});
  application.suspended = queues.is_cut_off(queues.at(leaf));
  if (application.suspended) work.events.emplace_back(to_application::Suspend{true});
  update_hold(application, queues, outgoing_);
}

void Intake::record_rejection(const ApplicationSpec& spec, std::string_view reason) {
  const QueueEntry* queue = model_.queues.find(spec.queue);
  const EventSubjectPtr subject = subject_of(spec, queue == nullptr ? "" : queue->settings->path);
  recorder_.add(now_, {EventRecord::Kind::Submitted}, nullptr, subject);
  recorder_.add(now_, {.kind = EventRecord::Kind::Rejected, .note = reason}, nullptr, subject);
}

void Intake::reject(ApplicationSpecPtr spec, std::string reason) {
  record_rejection(*spec, reason);
  notices_.emplace_back(ApplicationVerdict{spec->name, reason});
  rejected_.add(
      std::make_shared<const ApplicationView>(ApplicationView{.spec = std::move(spec),
                                                              .state = ApplicationState::Rejected,
                                                              .state_log = {{now_, ApplicationState::Rejected}},
                                                              .refusal = std::move(reason),
                                                              .since = now_}));
}

void Intake::handle(SetDisruptionBudget& input) {
  if (input.allowed) *input.allowed -= notices_under(input.name, model_.applications);
  model_.disruption_budgets.set(std::move(input));
}

void Intake::handle(SetGangRules& input) {
  const ApplicationEntry* application = model_.applications.find(input.application);
  if (application != nullptr) outgoing_.post(application->id, to_application::SetGang{std::move(input.rules)});
}

void Intake::handle(ActOn& input) {
  const ApplicationEntry* found = model_.applications.find(input.application);
  if (found == nullptr) return;
  ApplicationEntry& application = model_.applications.at(found->id);
  if (!input.act.is_about_order()) {
    application.held_by = input.act.kind == Act::Kind::Release ? nullptr : std::make_shared<const Act>(input.act);
    update_hold(application, model_.queues, outgoing_);
  }
  if (input.fails_it) unsettled_names_.insert(std::move(input.application));
  outgoing_.post(application.id, to_application::TakeAct{std::move(input.act), input.fails_it});
}

void Intake::handle(RemoveApplication& input) {
  const ApplicationEntry* application = model_.applications.find(input.application);
  if (application == nullptr) return;
  outgoing_.post(application->id, to_application::Remove{input.completes});
  model_.applications.unname(*application);
  unsettled_names_.insert(std::move(input.application));
}

void Intake::handle(PutAllocation& input) {
  Ask& ask = *input.ask;
  const auto refuse = [&](std::string reason) { notices_.emplace_back(AskRefused{input.ask, std::move(reason)}); };
  const ApplicationEntry* application = ask.foreign ? nullptr : model_.applications.find(ask.application);
  const NodeIndex::Entry* node = input.node.empty() ? nullptr : model_.nodes.find(input.node);
  if (ask.created == never) ask.created = now_;
  ask.id = ask_ids_.next();
  if (!ask.foreign && application == nullptr) {
    refuse("the application is unknown, or has ended");
  } else if (const std::string_view flaw = flaw_of(ask); !flaw.empty()) {
    refuse(std::string(flaw));
  } else if (node == nullptr && !input.node.empty()) {
    refuse(fmt::format("the node {} is unknown", input.node));
  } else if (application != nullptr) {
    ask.owner = application->id;
    ask.queue = application->queue;
    if (node != nullptr) charge_for(ask, model_.flavors.of(node->node->slot));
    devices_.note_ask(ask);
    if (input.eviction) {
      input.eviction = restored_eviction(*input.eviction, model_.queue_of(*application).settings->policy, now_);
    }
    ReservedNode reservation = restored_reservation(input, *application);
    outgoing_.post(application->id,
                   to_application::Put{std::move(input.ask), node == nullptr ? nullptr : node->node,
                                       std::move(input.eviction), input.counts_since, std::move(reservation)});
  } else if (node == nullptr) {
    refuse("a foreign allocation needs a node");
  } else {
    put_foreign(std::move(input.ask), node->node);
  }
}

// None unless the ask can have its reservation back. The next plan ends it if it is of no more use.
ReservedNode Intake::restored_reservation(const PutAllocation& input, const ApplicationEntry& application) const {
  const NodeIndex::Entry* node = input.nominated_node.empty() ? nullptr : model_.nodes.find(input.nominated_node);
  if (node == nullptr || application.is_stopped()) return {};
  const std::vector<Reservation>& reservations = node->room.reservations;
  if (input.reserved_since != never)
    return reservations.empty() ? ReservedNode{node->node, input.reserved_since} : ReservedNode();
  if (!reservations.empty() && !reservations.front().is_firm()) return {};
  return {node->node, input.ask->created, true};
}

void Intake::put_foreign(std::shared_ptr<Ask> ask, const NodeRef& node) {
  Foreign& known = foreign_[ask->key];
  if (known.ask) {
    Ask update = std::exchange(*ask, *known.ask);
    ask->shape = std::move(update.shape);
    ask->traits = std::move(update.traits);
  } else {
    known.node = node;
    record_node(EventRecord::Kind::ForeignCame, node, ask.get());
  }
  known.ask = std::move(ask);
  outgoing_.post(known.node->slot, to_node::Occupy{{known.ask, known.ask->created, known.ask->created}});
}

void Intake::handle(ReleaseAllocation& input) {
  if (input.application.empty()) {
    if (const auto known = foreign_.extract(input.key)) {
      record_node(EventRecord::Kind::ForeignWent, known.mapped().node, known.mapped().ask.get());
      outgoing_.post(known.mapped().node->slot, to_node::Vacate{known.mapped().ask->id});
    }
  } else if (const ApplicationEntry* application = model_.applications.find(input.application)) {
    outgoing_.post(application->id, to_application::Release{std::move(input.key), input.type});
  }
}

}  // namespace troupe
