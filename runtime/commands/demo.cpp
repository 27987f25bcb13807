#include "runtime/commands/demo.hpp"

#include <cstdio>
#include <cstdlib>
#include <optional>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/base/signals.hpp"
#include "runtime/base/temporary_folder.hpp"
#include "runtime/demo/demo_cluster.hpp"

namespace troupe {
namespace {

Address reachable(const Address& address) { return {address.host.empty() ? "127.0.0.1" : address.host, address.port}; }

void print_welcome(const Address& http) {
  const std::string server = http.text() == MonitoredCoreOptions().http.text() ? "" : " --server " + http.text();
  fmt::print(
      "Troupe is scheduling a made-up cluster. Stop it with Ctrl-C.\n\n"
      "Watch it at http://{0}/ or, from another terminal:\n"
      "  {1} queues{2}\n"
      "  {1} apps{2}\n"
      "  {1} why {3}{2}\n"
      "  {1} nodes{2}\n"
      "  {1} usage{2}\n"
      "  {1} events --follow{2}\n\n",
      http.text(), program_invocation_name, server, demo::job_over_quota);
}

}  // namespace

int run_demo(GrpcSchedulerOptions options, Duration length) {
  const Signals signals;
  std::optional<TemporaryFolder> state;
  if (options.state_folder.empty()) options.state_folder = state.emplace("troupe-demo").path();
  GrpcScheduler scheduler(options);
  ShimClient client(reachable(scheduler.grpc_address()).text(), "demo");
  client.register_with(std::string(demo::configuration()));
  client.open_streams();
  print_welcome(reachable(scheduler.http_address()));

  const Core& core = scheduler.gateway().core();
  const Time start = core.now();
  DemoCluster cluster([&](WireRequest request) { client.send(std::move(request)); },
                      [&](const std::string& line) {
                        fmt::print("{:6.1f}s  {}\n", in_seconds(core.now() - start), line);
                        std::fflush(stdout);
                      });
  while (core.now() < later(start, length) && signals.poll() != Signals::Signal::Stop) {
    cluster.advance(core.now());
    if (const auto response = client.receive(std::chrono::milliseconds(50))) cluster.take(*response);
  }
  return EXIT_SUCCESS;
}

}  // namespace troupe
