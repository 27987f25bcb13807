#include "runtime/demo/demo.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "runtime/demo/demo_cluster.hpp"
#include "runtime/signals.hpp"

namespace troupe {

int run_demo(const ServiceOptions& options, Duration length) {
  const Signals signals;
  Service service(options);
  ShimClient client(service.grpc_address().text(), "demo");
  client.register_with(std::string(DemoCluster::configuration));
  client.open_streams();
  fmt::print(
      "Troupe is scheduling a made-up cluster. Stop it with Ctrl-C.\n"
      "Its REST API is at http://{0}, for example:\n"
      "  http://{0}/ws/v1/partition/default/queues\n"
      "  http://{0}/ws/v1/partition/default/applications/active\n\n",
      service.http_address().text());

  const Core& core = service.gateway().core();
  const Time start = core.now();
  DemoCluster cluster([&](WireRequest request) { client.send(std::move(request)); },
                      [&](const std::string& line) {
                        fmt::print("{:6.1f}s  {}\n", std::chrono::duration<double>(core.now() - start).count(), line);
                        std::fflush(stdout);
                      });
  while (core.now() < later(start, length) && signals.poll() != Signals::Signal::Stop) {
    cluster.advance(core.now());
    if (const auto response = client.receive(std::chrono::milliseconds(50))) cluster.take(*response);
  }
  return EXIT_SUCCESS;
}

}  // namespace troupe
