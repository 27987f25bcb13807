#include "bench/run.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "bench/connection.hpp"
#include "bench/driver.hpp"
#include "bench/http_flood.hpp"
#include "bench/poller.hpp"
#include "bench/server_process.hpp"

namespace troupe::bench {
namespace {

std::unique_ptr<Connection> connect_to(const Target& target, const std::optional<ServerProcess>& server) {
  // A server that already runs should answer at once, and a mistyped address should not cost minutes.
  const Seconds wait = server ? target.patience : std::min(target.patience, Seconds(5));
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
  return connect_grpc(server ? server->grpc_address() : target.address, deadline, [&server] {
    if (server) server->require_running();
  });
}

}  // namespace

Result run_workload(const Workload& workload, const Inputs& inputs, const Target& target, Progress& progress) {
  const auto start = Clock::now();
  progress.start(workload.name, start);
  std::optional<ServerProcess> server;
  if (workload.on_echo) {
    server.emplace(shell_quoted(troupe_program() + "-echo") + " {grpc}");
  } else if (target.address.empty()) {
    server.emplace(target.command);
  }
  const ProcessMeter meter(server ? server->pid() : target.pid);

  Result result{.workload = std::string(workload.name)};
  try {
    const auto connection = connect_to(target, server);
    Driver driver(*connection, meter, progress, target.patience);
    std::optional<Poller> poller;
    const bool serves_http = server && !workload.on_echo;
    if (serves_http && !target.poll.empty()) poller.emplace(server->http_address(), target.poll == "gzip");
    Measurement measurement = workload.run(driver, inputs);
    if (poller) {
      const auto [answers, bytes] = poller->finish();
      progress.note(fmt::format("read {} lists, of {} bytes", answers, bytes));
    }
    if (serves_http && target.flood) flood_http(server->http_address(), meter, progress);
    result.measurement = std::move(measurement);
    progress.note(fmt::format("passed in {:.1f} s", Seconds(Clock::now() - start).count()));
  } catch (const Failure& failure) {
    result.error = failure.what();
    progress.note(fmt::format("failed: {}", result.error));
    std::string output = server ? server->last_output() : "";
    if (output.ends_with('\n')) output.pop_back();
    if (!output.empty()) progress.note(fmt::format("the server's last output:\n{}", output));
  }
  result.peak_mib = meter.peak_mib();
  return result;
}

}  // namespace troupe::bench
