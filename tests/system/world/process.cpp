#include "tests/system/world/process.hpp"

#include <algorithm>
#include <stdexcept>

#include "runtime/health/audit.hpp"

namespace troupe::system_simulation {
namespace {

constexpr std::size_t max_messages = 20'000;  // in one moment
constexpr const char* shim_name = "simulation";

const char* channel_of(kube::Kind kind) {
  if (kind == kube::Kind::Pod) return "pods";
  return kind == kube::Kind::Node || kind == kube::Kind::ResourceSlice ? "nodes" : "others";
}

void require_accepted(const std::optional<Refusal>& refusal) {
  if (refusal) throw std::invalid_argument("the configuration is refused: " + refusal->reason);
}

}  // namespace

Process::Process(const ProcessOptions& options, Agenda& agenda, ApiServer& api, Faults& faults)
    : options_(options),
      agenda_(agenda),
      api_(api),
      faults_(faults),
      dice_(options.seed),
      core_(scheduler_options(), *this, options.seed) {
  agenda_.advance_to(core_.now());
}

template <class Input>
void Process::deliver(Time time, Input input) {
  agenda_.at(time, [this, life = life_, input = std::move(input)]() mutable {
    if (life != life_) return;
    input();
    next_step_ = agenda_.now();
  });
}

void Process::configure(std::string yaml) {
  yaml_ = std::move(yaml);
  configured_ = agenda_.now();
  is_reload_due_ = true;
  if (!combines_reloads_) reload();
}

void Process::reload() {
  if (!std::exchange(is_reload_due_, false) || !shim_) return;
  require_accepted(gateway_.reconfigure(shim_name, yaml_, {{"log.level", "FATAL"}}));
  next_step_ = agenda_.now();
}

SchedulerOptions Process::scheduler_options() const {
  return {.completing_timeout = ProcessOptions::completing_timeout, .batch_sizes = options_.batch_sizes};
}

kube::ShimOptions Process::shim_options() const {
  return {.registration = [this] { return gateway_.registration(); },
          .completing_timeout = ProcessOptions::completing_timeout,
          .qps = options_.qps,
          .burst = std::max(1, options_.qps / 20),
          .seed = options_.seed * 1000 + static_cast<std::uint64_t>(life_)};
}

what_if::Origin Process::origin() const { return what_if::origin_of(gateway_, scheduler_options()); }

what_if::ClusterCopy Process::copy_cluster() const {
  what_if::ClusterCopy copy{store_->copy(), shim_options()};
  copy.shim.configured = configured_;
  return copy;
}

void Process::start() {
  set_log_levels({{"log.level", "FATAL"}});
  require_accepted(gateway_.register_shim(shim_name, yaml_, {{"log.level", "FATAL"}}, {}));
  store_.emplace(kube::PodOptions());
  api_.watch([this](WatchEvent event) {
    if (!shim_) {
      store(event);
      return;
    }
    const Time arrival = faults_.arrival_on(channel_of(event.kind));
    deliver(arrival, [this, event = std::move(event)] { store(event); });
  });
  shim_.emplace(*store_, shim_options());
  started_ = next_step_ = agenda_.now();
}

void Process::plan(const Kill& kill) {
  kill_ = kill;
  if (kill.writes == 0) this->kill();
}

void Process::kill() {
  const Kill kill = *std::exchange(kill_, std::nullopt);
  if (!shim_) return;
  ++life_;
  api_.watch(nullptr);
  shim_.reset();
  started_ = next_step_ = never;
  last_kill_ = agenda_.now();
  due_to_start_ = agenda_.now() + kill.downtime;
  for (const auto& [id, each] : std::exchange(in_flight_, {})) {
    if (kill.calls_land) api_.handle(each.call);
  }
}

void Process::store(const WatchEvent& event) {
  if (event.json.empty()) {
    store_->remove(event.kind, event.uid, event.ns, event.name);
  } else {
    store_->put(event.kind, parser_.parse(event.json).value());
  }
}

void Process::take(Notices notices) {
  if (!shim_ || notices.items.empty()) return;
  deliver(faults_.arrival_on("notices"),
          [this, notices = std::move(notices)]() mutable { shim_->take(std::move(notices)); });
}

void Process::send(kube::NumberedCall numbered) {
  const kube::CallId id = numbered.id;
  const Mishap mishap = faults_.mishap_of(numbered.call).value_or(Mishap{.lands = Duration()});
  const Time arrival =
      agenda_.now() + agenda_.timing().call + std::chrono::milliseconds(dice_.between(0, options_.jitter));
  if (mishap.lands) {
    in_flight_[id] = {std::move(numbered.call), mishap.status.has_value()};
    agenda_.at(arrival + *mishap.lands, [this, id, life = life_] {
      if (life == life_) land(id);
    });
  }
  if (mishap.status) deliver(arrival, [this, id, status = *mishap.status] { shim_->take(id, {status}); });
}

void Process::land(kube::CallId id) {
  const CallInFlight landed = std::move(in_flight_.extract(id).mapped());
  kube::Answer answer = api_.handle(landed.call);
  // The answer and the watch's event race each other.
  const Time arrival = agenda_.now() + std::chrono::milliseconds(dice_.between(0, options_.jitter));
  if (!landed.answered)
    deliver(arrival, [this, id, answer = std::move(answer)]() mutable { shim_->take(id, std::move(answer)); });
  if (kill_ && !landed.call.path.ends_with("/events") && --kill_->writes == 0) kill();
}

void Process::work() {
  reload();
  if (!shim_ && due_to_start_ <= agenda_.now()) start();
  if (next_step_ <= agenda_.now()) {
    kube::Effects effects = shim_->step(agenda_.now());
    next_step_ = effects.next_step;
    for (Request& request : effects.requests) {
      deliver(faults_.arrival_on("requests"),
              [this, request = std::move(request)]() mutable { core_.submit(std::move(request)); });
    }
    for (kube::NumberedCall& call : effects.calls) send(std::move(call));
  }
  if (core_.run_some(max_messages)) throw std::runtime_error("the actors never go quiet");
  if (!failure_.empty()) throw std::runtime_error("an actor has failed: " + failure_);
}

Time Process::sleep_until(Time limit) {
  const Time end = std::min(limit, shim_ ? next_step_ : due_to_start_);
  if (end > core_.now()) core_.advance_to_next_timer(end - core_.now());
  return core_.now();
}

std::string Process::audit_totals() {
  for (const Finding& finding : audit(core_.query(audit_query("default")))) {
    if (finding.kind != Finding::Kind::NodeOvercommitted) return finding.text;
  }
  return "";
}

}  // namespace troupe::system_simulation
