#include "runtime/commands/act.hpp"

#include <cstdlib>
#include <iostream>

#include <absl/time/clock.h>
#include <pwd.h>
#include <unistd.h>

#include "runtime/base/terminal_table.hpp"

namespace troupe {
namespace {

std::string login_name() {
  const passwd* account = getpwuid(geteuid());  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return account != nullptr ? account->pw_name : "uid " + std::to_string(geteuid());
}

client::Cluster log_in(const client::ClusterOptions& options) try {
  return client::Cluster(options);
} catch (const client::Failure& failure) {
  throw client::Failure(std::string(failure.what()) + " To act on `troupe serve`, give its address with --grpc.");
}

}  // namespace

int run_act(const ActOptions& options) try {
  const client::ActOrder& order = options.order;
  if (options.grpc) {
    const std::string held_queue =
        call_act(options.control, *options.grpc, order.application, {order.kind, login_name()});
    print_line(client::confirmation_of(order.kind, order.application, held_queue), std::cout);
  } else {
    client::act_in_cluster(log_in(options.cluster), order, Time(Duration(absl::GetCurrentTimeNanos())), std::cout);
  }
  return EXIT_SUCCESS;
} catch (const std::runtime_error& failure) {
  std::cerr << "troupe: " << escape_for_terminal(failure.what()) << '\n';
  return EXIT_FAILURE;
}

}  // namespace troupe
