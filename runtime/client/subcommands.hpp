#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>

#include "runtime/base/read_file.hpp"
#include "runtime/client/cluster/cluster.hpp"
#include "runtime/client/what_if_options.hpp"

// The commands that read a running scheduler.
namespace troupe::client {

enum class Command : std::uint8_t { Queues, Apps, Nodes, Devices, Why, Events, Runs, Usage, Export, WhatIf, Shadow };

inline constexpr const char* local_server = "127.0.0.1:9080";

struct Options {
  Command command = Command::Queues;
  std::string server;  // if empty, connect() finds it
  ClusterOptions cluster;
  bool is_kubectl_plugin = false;
  std::string ca_file;
  std::string token_file;
  std::string token;      // unless there is a file
  std::string partition;  // if empty, `default`; for events, all
  bool json = false;
  int limit = 100;
  int offset = 0;
  std::string object;  // the application of `why` or `devices`, or whose events are wanted
  std::string node;
  std::string status;
  std::string queue;
  std::string user;
  std::string search;
  std::string sort;
  std::string type;
  std::string since;
  std::string until;
  std::string by = "queue";
  std::string run;     // the ID of the run that `why` is to explain
  std::string folder;  // to export to
  bool csv = false;
  bool evicted = false;
  bool waiting = false;
  bool follow = false;
  WhatIfOptions what_if;
};

// A failure whose message may have a line for each cause. In any other, a line break is escaped.
struct MultilineFailure : Failure {
  using Failure::Failure;
};

struct Reply {
  int status = 0;
  std::string body;
  std::string leader;            // as named by a standby that refuses the request
  bool is_from_cluster = false;  // it came through the Kubernetes API server
};

// Gets a path with its query, or posts to it if there is a JSON body. Throws Failure if there is no reply.
using Fetch = std::function<Reply(const std::string& target, const std::string& body)>;

// All that a command touches outside itself.
struct Environment {
  Fetch fetch;
  std::ostream& out;
  std::ostream& err;
  std::function<std::int64_t()> now;  // in nanoseconds since 1970
  std::function<bool()> pause;        // between two polls; false ends them
  std::function<void(const std::string& path, const std::string& text)> write_file;  // throws Failure
  // Optional. What Kubernetes says of the pod `NAMESPACE/NAME`, as a sentence. Empty if it cannot be asked.
  std::function<std::string(const std::string& pod)> describe_pod;
  // As read_file_text(), but `-` is standard input.
  std::function<FileText(const std::string& path, std::size_t limit)> read_file;
};

// Both return the exit status. The second uses the network, the clock and the standard streams.
int run(const Options& options, const Environment& environment);
int run(const Options& options);

}  // namespace troupe::client
