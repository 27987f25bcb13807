#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tests/system/world/controller.hpp"
#include "tests/system/world/kubelets.hpp"
#include "tests/system/world/process.hpp"
#include "tests/system/world/queues.hpp"

namespace troupe::system_simulation {

// A cluster with Troupe in it. A script's steps act on it, and the checks look at it.
class World {
 public:
  World(const ProcessOptions& options, GpuKind gpu_kind);

  // Takes no time. A step about a job or a node that does not exist does nothing, so any step can be left out.
  void play(const CaseStep& step);
  // Runs the present moment to its end, and moves on to the next at which anything happens, or to `limit`.
  void advance(Time limit);
  void end_faults();
  void set_timing(const Timing& timing) { agenda_.set_timing(timing); }
  const Timing& timing() const { return agenda_.timing(); }
  // Ends the work that runs, and returns whether there was any.
  bool end_running_work();
  void delete_jobs();

  void add_observer(Observer& observer) { api_.add_observer(observer); }
  Time start() const { return start_; }
  Time now() const { return agenda_.now(); }
  const ApiServer& api() const { return api_; }
  const std::deque<Pod>& pods() const { return api_.pods(); }
  const std::deque<Controller>& controllers() const { return controllers_; }
  const Faults& faults() const { return faults_; }
  Process& process() { return process_; }
  const Process& process() const { return process_; }
  Time last_step() const { return last_step_; }
  Time last_kill() const { return process_.last_kill(); }

  const Queues& queues() const { return configurations_.back().second; }
  Time last_reload() const { return configurations_.back().first; }
  // Whether `test` holds for any configuration that has been in force since then.
  bool any_queues_since(Time since, const std::function<bool(const Queues&)>& test) const;

  // Since when nothing has changed, no fault has had an effect and Troupe has been up. It may lie in the future.
  Time quiet_since() const;
  // The same for faults and kills alone. It is `never` while Troupe is down.
  Time undisturbed_since() const { return std::max(faults_.over(), process_.started()); }

 private:
  bool play_on_node(const CaseStep& step);
  void drain(const std::string& name);
  bool play_on_job(const CaseStep& step);
  bool play_on_queues(const CaseStep& step);
  void finish(Controller& controller);

  Agenda agenda_;
  ApiServer api_{agenda_};
  Faults faults_{agenda_};
  Process process_;
  Time start_ = agenda_.now();
  Kubelets kubelets_{agenda_, api_};
  std::deque<Controller> controllers_;
  std::vector<std::pair<Time, Queues>> configurations_;  // with the time of the reload
  Time last_step_{};
};

}  // namespace troupe::system_simulation
