#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <absl/time/clock.h>
#include <poll.h>
#include <unistd.h>

#include "runtime/client/connect.hpp"
#include "runtime/client/pod_names.hpp"
#include "runtime/client/subcommands.hpp"

namespace troupe::client {
namespace {

// Waits between two polls. Returns false at once if the reader of the output has gone.
bool pause_while_read() {
  constexpr int milliseconds = 500;
  pollfd output{.fd = STDOUT_FILENO};
  return poll(&output, 1, milliseconds) <= 0;
}

void write_file(const std::string& path, const std::string& text) {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), error);
  if (!error && !(std::ofstream(path) << text << std::flush)) error = {errno, std::generic_category()};
  if (error) throw Failure("Cannot write " + path + ": " + error.message() + ".");
}

FileText read_input(const std::string& path, std::size_t limit) {
  return path == "-" ? read_stream_text(stdin, limit) : read_file_text(path, limit);
}

}  // namespace

int run(const Options& options) {
  if (options.follow) {
    // `--follow` normally ends by one of these signals. Each batch is flushed, so there is nothing to finish.
    for (const int number : {SIGINT, SIGPIPE}) std::signal(number, [](int) { std::_Exit(EXIT_SUCCESS); });
  }
  const auto describe = [&](const std::string& pod) {
    // A scheduler at a given address need not be that of the current context.
    const bool has_cluster =
        options.server.empty() || !options.cluster.kubeconfig.empty() || !options.cluster.context.empty();
    return has_cluster ? describe_pod(options.cluster, pod) : std::string();
  };
  return run(options, {connect(options, std::cerr), std::cout, std::cerr, absl::GetCurrentTimeNanos, pause_while_read,
                       write_file, describe, read_input});
}

}  // namespace troupe::client
