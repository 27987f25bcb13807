#include "runtime/commands/kube.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <random>

#include <unistd.h>

#include "runtime/commands/ask_loop.hpp"
#include "runtime/commands/stop_signal.hpp"
#include "runtime/engine/past_use_saver.hpp"
#include "runtime/kubernetes/access/review_thread.hpp"
#include "runtime/kubernetes/api/alarm.hpp"
#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/config_maps/config_keeper.hpp"
#include "runtime/kubernetes/config_maps/past_use_map.hpp"
#include "runtime/kubernetes/election/candidate.hpp"
#include "runtime/kubernetes/shim/shim.hpp"
#include "runtime/kubernetes/watches/follow_cluster.hpp"
#include "runtime/shadow/shadow_thread.hpp"

namespace troupe::kube {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

// Joins the watches, the election, the shim and the core. All but `answer` and the NoticeSink's functions run on the
// client's loop.
class Process final : private NoticeSink {
 public:
  explicit Process(const KubeOptions& options)
      : options_(options),
        client_(find_login(options.kubeconfig)),
        reviews_(options.core.api ? std::make_unique<ReviewThread>(find_login(options.kubeconfig)) : nullptr),
        shadow_(options.shadow ? std::make_unique<shadow::ShadowThread>(options.shadow_of) : nullptr),
        core_(options.core, *this, {std::bind_front(&Process::answer, this), shadow_.get()}, nullptr,
              reviews_ ? reviews_->authorizer() : nullptr, Platform::Kubernetes) {}

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() override {
    stopping_ = true;
    if (shadow_) shadow_->stop();
  }

  void run() {
    core_.api().set_loading(true);
    if (options_.leader_elect) stand_by("", std::nullopt);
    log(Logger::Core, LogLevel::Info, "serving HTTP on " + core_.http_address().text());
    relists_ = watches_.follow_config_maps(options_.space, config_.maps(), [this] {
      config_.maps_changed();
      step_soon();
    });
    watches_.when_listed([this] { config_.start([this] { watch_cluster(); }); });
    on_stop_signal(client_, signals_, [this] { stop(); });
    client_.run();
    log(Logger::Core, LogLevel::Info, "stopping");
  }

 private:
  void take(Notices notices) override {
    if (notices.items.empty()) return;
    client_.post([this, notices = std::move(notices)]() mutable {
      shim_->take(std::move(notices));
      step_soon();
    });
  }

  void start_over() override {}

  void fail(const std::string& reason) override {
    log(Logger::Core, LogLevel::Critical, "an actor has failed, so the scheduler stops: " + reason);
    std::_Exit(EXIT_FAILURE);
  }

  // A write that the election drops gets no answer, so the wait for the last one has its own limit.
  void stop() {
    const bool was_saving = std::exchange(past_use_thread_, nullptr) != nullptr;
    const auto past_use = was_saving ? PastUseSaver(core_.gateway()).take_due(true) : std::nullopt;
    if (!past_use) {
      leave();
      return;
    }
    past_use_.save(PastUseMap::body_for(*past_use), [this] { leave(); });
    client_.after(std::chrono::seconds(5), [this] { leave(); });
  }

  void leave() {
    if (candidate_) {
      core_.hand_over_history();
      candidate_->resign();
    } else {
      client_.stop();
    }
  }

  void watch_cluster() {
    settings_ = config_.settings();
    store_.emplace(PodOptions{options_.scheduler_names, settings_.unique_application_ids, settings_.gangs_disabled,
                              options_.node_selector});
    for (Relist& relist : follow_cluster(watches_, *store_, [this] { step_soon(); }))
      relists_.push_back(std::move(relist));
    relists_.push_back(follow_acts(watches_, options_.space, *store_, [this] { step_soon(); }));
    if (shadow_) follow_verdicts(watches_, verdicts_, core_.api().started());
    watches_.when_listed([this] { options_.leader_elect ? stand_for_election() : start_scheduling(); });
  }

  // Called only after the cluster has been listed, so that a replica that cannot read it never keeps the Lease from one
  // that can.
  void stand_for_election() {
    core_.api().set_loading(false);
    ElectionOptions election = options_.election;
    election.address = core_.replica_address(options_.pod_ip.empty() ? host_name() : options_.pod_ip).text();
    candidate_.emplace(
        client_, election, options_.space, host_name(),
        Candidate::Handler{[this](const auto& leader, const auto& address) { stand_by(leader, address); },
                           [this] { catch_up(); }});
  }

  void stand_by(const std::string& leader, const std::optional<Address>& address) {
    const std::string whom = leader.empty() ? "it knows of no leader" : "the leader is " + leader;
    core_.api().set_standby(
        Standby{.message = "this replica is a standby; " + whom, .leader = leader, .address = address});
  }

  // The watches may lag behind the last leader's writes, and a bind that we missed would overfill its node.
  void catch_up() {
    core_.api().set_standby(Standby{.message = "this replica was a standby, and is taking over"});
    for (const Relist& relist : relists_) relist();
    watches_.when_listed([this] { config_.catch_up([this] { start_scheduling(); }); });
  }

  void start_scheduling() {
    config_.find_first_load(
        [this](Time configured) { past_use_.restore([this, configured] { start_shim(configured); }); });
  }

  void start_shim(Time configured) {
    std::random_device entropy;
    shim_options_ = {.registration = [this] { return core_.gateway().registration(); },
                     .completing_timeout = options_.core.scheduler.completing_timeout,
                     .placeholder = settings_.placeholder,
                     .volume_bind_timeout = settings_.volume_bind_timeout,
                     .qps = settings_.qps,
                     .burst = settings_.burst,
                     .instance = host_name(),
                     .configured = configured,
                     .seed = std::uniform_int_distribution<std::uint64_t>()(entropy),
                     .space = options_.space,
                     .writes = shadow_ ? Writes::None : Writes::All};
    shim_.emplace(*store_, shim_options_);
    first_loaded_ = config_.loaded();
    core_.begin_history();
    shadow_ ? begin_shadowing() : begin_writing();
    step();
    core_.api().set_loading(false);
    core_.api().set_standby(std::nullopt);
    log(Logger::Shim, LogLevel::Info,
        (shadow_ ? "shadowing" : "scheduling") + std::string(" the pods that name ") + options_.scheduler_names.text());
  }

  void begin_writing() {
    config_.lead();
    past_use_thread_ = std::make_unique<PastUseThread>(core_.gateway(), [this](const std::string& text) {
      client_.post([this, body = PastUseMap::body_for(text)] { past_use_.save(body); });
    });
  }

  void begin_shadowing() {
    shadow_->start(core_.gateway(), options_.core.scheduler, [this](const what_if::KeepGoing& keep_going) {
      return ask_loop(client_, keep_going, [this] {
        return shadow::Snapshot{copy_cluster(), config_.findings(), std::exchange(verdicts_, {})};
      });
    });
  }

  what_if::ClusterCopy copy_cluster() const {
    if (!shim_) throw what_if::BadQuestion("the scheduler has not loaded the cluster yet");
    what_if::ClusterCopy copy{store_->copy(), shim_options_};
    if (copy.shim.configured == never || config_.loaded() != first_loaded_) copy.shim.configured = config_.loaded();
    return copy;
  }

  what_if::Outcome answer(const what_if::Question& question, const Gateway& gateway,
                          const what_if::KeepGoing& in_time) {
    const what_if::KeepGoing keep_going = [&] { return !stopping_ && in_time(); };
    what_if::ClusterCopy copy = ask_loop(client_, keep_going, [this] { return copy_cluster(); });
    return answer_on_kubernetes(question, what_if::origin_of(gateway, options_.core.scheduler), std::move(copy),
                                keep_going);
  }

  // Schedules one step of the shim for all the changes that came in this turn of the loop.
  void step_soon() {
    if (!shim_ || std::exchange(step_due_, true)) return;
    client_.after({}, [this] {
      step_due_ = false;
      step();
    });
  }

  void step() {
    Core& core = core_.gateway().core();
    const Time now = core.now();
    Effects effects = shim_->step(now);
    for (Request& request : effects.requests) core.submit(std::move(request));
    for (NumberedCall& each : effects.calls) send(std::move(each));
    alarm_.ring_by(effects.next_step, now);
  }

  void send(NumberedCall numbered) {
    const auto on_answer = [this, id = numbered.id](Answer answer) {
      shim_->take(id, std::move(answer));
      step_soon();
    };
    send(std::move(numbered.call), on_answer);
  }

  void send(Call call, ApiClient::OnAnswer on_answer) {
    if (shadow_ && call.method != Method::Get) {
      client_.after({}, [on_answer = std::move(on_answer)] { on_answer({.status = 403}); });
    } else if (candidate_) {
      candidate_->send(std::move(call), std::move(on_answer));
    } else {
      client_.send(std::move(call), std::move(on_answer));
    }
  }

  const KubeOptions& options_;
  Signals signals_;  // before any thread starts
  ApiClient client_;
  std::unique_ptr<ReviewThread> reviews_;
  std::atomic<bool> stopping_ = false;
  std::unique_ptr<shadow::ShadowThread> shadow_;  // null unless the process is one
  MonitoredCore core_;                            // after the client, to which its threads post
  ConfigKeeper::Io io_{
      [this](Call call, ApiClient::OnAnswer on_answer) { send(std::move(call), std::move(on_answer)); },
      [this](std::chrono::nanoseconds delay, ApiClient::Task task) { client_.after(delay, std::move(task)); }};
  ConfigKeeper config_{core_.gateway(), options_.space, {options_.scheduler_names.first(), host_name()}, io_};
  PastUseMap past_use_{core_.gateway(), options_.space, io_};
  std::unique_ptr<PastUseThread> past_use_thread_;  // while it schedules
  Settings settings_;                               // as at the start
  Watches watches_{client_,
                   [this](const std::string& problem) { core_.api().set_shim_probe([problem] { return problem; }); }};
  std::vector<Relist> relists_;
  std::optional<Candidate> candidate_;
  std::optional<Store> store_;
  ShimOptions shim_options_;
  std::optional<Shim> shim_;
  Time first_loaded_;  // of the configuration that the shim began with
  shadow::Verdicts verdicts_;
  bool step_due_ = false;
  Alarm<Time> alarm_{client_, [this] { step_soon(); }};
};

}  // namespace

int run_kube(KubeOptions options) {
  if (options.shadow) {
    options.core.scheduler.decides = false;
    options.core.history.clear();  // TROUPE_HISTORY may name the store of the scheduler in charge
  }
  require_valid(options.election);
  Process(options).run();
  return EXIT_SUCCESS;
}

}  // namespace troupe::kube
