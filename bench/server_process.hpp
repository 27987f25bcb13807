#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include <sys/types.h>

namespace troupe::bench {

// The `troupe` beside this executable.
std::string troupe_program();
std::string shell_quoted(const std::string& word);

// `troupe serve`, with a completing timeout that is short enough for `churn`.
std::string default_server_command();

// A server on free loopback ports that lives no longer than this object, or than the thread that made it.
class ServerProcess {
 public:
  // One shell command, in which {grpc} and {http} stand for the addresses to listen on.
  explicit ServerProcess(const std::string& command);
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess();

  pid_t pid() const { return pid_; }
  const std::string& grpc_address() const { return grpc_address_; }
  const std::string& http_address() const { return http_address_; }

  // Throws Failure if it has ended.
  void require_running() const;

  // The end of what it wrote to stdout and stderr.
  std::string last_output() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_;
  std::string grpc_address_;
  std::string http_address_;
  pid_t pid_ = 0;
};

}  // namespace troupe::bench
