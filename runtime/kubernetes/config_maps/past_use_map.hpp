#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/engine/gateway.hpp"
#include "runtime/kubernetes/config_maps/config_keeper.hpp"

namespace troupe::kube {

inline constexpr std::string_view past_use_map_name = "troupe-past-use";

// Keeps the past use of fair shares in a ConfigMap. Everything but `body_for` runs on the client's loop.
class PastUseMap {
 public:
  PastUseMap(Gateway& gateway, const std::string& space, ConfigKeeper::Io io);

  // Gives the scheduler what is saved, and calls `done` whether or not that could be read.
  void restore(ApiClient::Task done);
  // The ConfigMap that holds this text. Packing it is slow.
  static std::string body_for(const std::string& text);
  // Tries again until it succeeds or has a later body. `done` is called after the first try.
  void save(std::string body, ApiClient::Task done = {});

 private:
  void take(const Answer& answer);
  void send();
  void complain(const std::string& text);

  Gateway& gateway_;
  std::string collection_;
  ConfigKeeper::Io io_;
  std::optional<std::string> unread_;  // why what is saved is unknown, and so must not be replaced
  bool is_newer_ = false;
  std::string body_;  // that is still to be sent
  ApiClient::Task done_;
  bool is_sending_ = false;
  std::string last_complaint_;
};

}  // namespace troupe::kube
