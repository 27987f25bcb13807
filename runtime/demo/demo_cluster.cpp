#include "runtime/demo/demo_cluster.hpp"

#include <array>

#include <fmt/format.h>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr int node_count = 8;
constexpr std::size_t max_live_jobs = 20;

void set_size(si::v1::Resource& size, std::int64_t cores, std::int64_t gpus) {
  auto& amounts = *size.mutable_resources();
  amounts["vcore"].set_value(cores * 1000);
  amounts["memory"].set_value(cores * (std::int64_t{4} << 30));
  if (gpus > 0) amounts["nvidia.com/gpu"].set_value(gpus);
}

}  // namespace

const std::string_view DemoCluster::configuration = R"(
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        properties: {preemption.delay: 3s}
        queues:
          - name: analytics
            resources: {guaranteed: {vcore: 32}, max: {vcore: 96}}
          - name: research
            resources: {guaranteed: {vcore: 64}}
          - name: sandbox
            resources: {max: {vcore: 8}}
)";

void DemoCluster::advance(Time now) {
  if (now_ == Time()) add_nodes();
  now_ = now;
  if (next_job_ <= now && jobs_.size() < max_live_jobs) {
    submit_job();
    next_job_ = now + 1500ms;
  }
  si::v1::AllocationRequest request;
  while (!releases_.empty() && releases_.begin()->first <= now) {
    *request.mutable_releases()->add_allocationstorelease() = std::move(releases_.extract(releases_.begin()).mapped());
  }
  if (request.has_releases()) send_(std::move(request));
}

void DemoCluster::add_nodes() {
  si::v1::NodeRequest request;
  for (int number = 1; number <= node_count; ++number) {
    si::v1::NodeInfo& node = *request.add_nodes();
    node.set_nodeid(fmt::format("node-{}", number));
    node.set_action(si::v1::NodeInfo::CREATE);
    set_size(*node.mutable_schedulableresource(), 16, number % 2 == 0 ? 4 : 0);
  }
  send_(std::move(request));
}

void DemoCluster::submit_job() {
  static constexpr auto kinds = std::to_array<Kind>({
      {"spark", "root.analytics", "analyst", 12, 4, 0, false, 6s},
      {"training", "root.research", "researcher", 4, 4, 2, true, 6s},
      {"notebook", "root.sandbox", "guest", 3, 4, 0, false, 3s},
      {"ray", "root.research", "researcher", 6, 2, 0, true, 4s},
      {"oversized", "root.research", "researcher", 5, 2, 4, true, 4s},  // more GPUs than there are
  });
  const Kind& kind = kinds.at(jobs_submitted_ % kinds.size());
  const std::string name = fmt::format("{}-{}", kind.name, ++jobs_submitted_);
  jobs_[name] = {&kind};
  si::v1::ApplicationRequest request;
  si::v1::AddApplicationRequest& application = *request.add_new_();
  application.set_applicationid(name);
  application.set_queuename(std::string(kind.queue));
  application.mutable_ugi()->set_user(std::string(kind.user));
  if (kind.gang) {
    set_size(*application.mutable_placeholderask(), std::int64_t{kind.cores} * kind.pods,
             std::int64_t{kind.gpus} * kind.pods);
    application.set_gangschedulingstyle("Hard");
    application.set_executiontimeoutmilliseconds(5000);
  }
  send_(std::move(request));
  print_(fmt::format("{:<14} submitted to {}: {} {} pods", name, kind.queue, kind.gang ? "a gang of" : "a job of",
                     kind.pods));
}

void DemoCluster::send_asks(const std::string& name, bool placeholders) {
  Job& job = jobs_.at(name);
  job.sent_real_asks = !placeholders;
  si::v1::AllocationRequest request;
  for (int pod = 1; pod <= job.kind->pods; ++pod) {
    si::v1::Allocation& ask = *request.add_allocations();
    ask.set_applicationid(name);
    ask.set_allocationkey(fmt::format("{}-{}-{}", name, placeholders ? "placeholder" : "pod", pod));
    ask.set_placeholder(placeholders);
    if (job.kind->gang) ask.set_taskgroupname("workers");
    ask.mutable_preemptionpolicy()->set_allowpreemptself(true);
    ask.mutable_preemptionpolicy()->set_allowpreemptother(true);
    set_size(*ask.mutable_resourceperalloc(), job.kind->cores, job.kind->gpus);
  }
  send_(std::move(request));
}

void DemoCluster::take(const WireResponse& response) {
  std::visit([this](const auto& each) { take(each); }, response);
}

void DemoCluster::take(const si::v1::ApplicationResponse& response) {
  for (const auto& accepted : response.accepted()) {
    send_asks(accepted.applicationid(), jobs_.at(accepted.applicationid()).kind->gang);
  }
  for (const auto& update : response.updated()) {
    const std::string& name = update.applicationid();
    const auto job = jobs_.find(name);
    if (job == jobs_.end()) continue;  // it has expired
    const bool timed_out = update.message() == "ResourceReservationTimeout";
    print_(fmt::format("{:<14} {}{}", name, update.state(), timed_out ? ": the gang did not gather in time" : ""));
    if (update.state() == "Running" && !job->second.sent_real_asks) send_asks(name, false);
    if (update.state() == "Completed" || update.state() == "Failed") jobs_.erase(job);
  }
}

void DemoCluster::take(const si::v1::AllocationResponse& response) {
  for (const auto& placed : response.new_()) {
    const auto job = jobs_.find(placed.applicationid());
    if (placed.placeholder() || job == jobs_.end()) continue;
    si::v1::AllocationRelease end;
    end.set_applicationid(placed.applicationid());
    end.set_allocationkey(placed.allocationkey());
    end.set_terminationtype(si::v1::STOPPED_BY_RM);
    releases_.emplace(now_ + job->second.kind->run_time + 1ms * (dice_() % 1000), std::move(end));
  }
  for (const auto& release : response.released()) {
    if (release.terminationtype() == si::v1::STOPPED_BY_RM) continue;
    if (release.terminationtype() == si::v1::PREEMPTED_BY_SCHEDULER) {
      print_(fmt::format("{:<14} loses {}: {}", release.applicationid(), release.allocationkey(), release.message()));
    }
    releases_.emplace(now_ + 300ms, release);  // a pod takes a moment to stop
  }
}

}  // namespace troupe
