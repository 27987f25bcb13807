#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "runtime/engine/gateway.hpp"

namespace troupe {

// Says when past use is to be saved: soon after a change of use, and now and then while anything runs. The larger it
// is, the less often.
class PastUseSaver {
 public:
  explicit PastUseSaver(const Gateway& gateway) : gateway_(gateway) {}

  // The text to save, if that is due. With `at_once`, whenever there is any.
  std::optional<std::string> take_due(bool at_once = false);

 private:
  const Gateway& gateway_;
  Time saved_;
  Duration interval_{};
};

// Runs a PastUseSaver each second, for as long as it lives.
class PastUseThread {
 public:
  PastUseThread(const Gateway& gateway, std::function<void(const std::string&)> save);

 private:
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::jthread thread_;
};

}  // namespace troupe
