#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "messages/resources.hpp"
#include "runtime/base/url.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::shadow {

// What the scheduler in charge says of itself, through YuniKorn's REST API.
struct Incumbent {
  struct Charge {
    std::string queue;
    Resources size;
    bool runs = false;
  };

  absl::flat_hash_map<std::string, Charge> pods;  // by UID
  std::map<std::string, Resources> maximums;      // by queue
};

// These two throw std::runtime_error, whose message names the cause.
Incumbent read_incumbent(const std::string& applications_json, const std::string& queues_json);
Incumbent fetch_incumbent(const Url& url, const what_if::KeepGoing& keep_going);

}  // namespace troupe::shadow
