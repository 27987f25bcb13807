#include "runtime/kubernetes/config_maps/past_use_map.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "runtime/config/packing.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/records/past_use_text.hpp"

namespace troupe::kube {
namespace {

constexpr const char* past_use_key = "past-use.json.gz";
constexpr std::chrono::seconds past_use_deadline(3);  // nothing is scheduled during a read, or stopped during a write

std::string past_use_in(const std::string& config_map) {
  std::size_t room = std::size_t{64} << 20U;
  try {
    return config::unpack_entry(past_use_key,
                                Json::parse(config_map).at("binaryData").at(past_use_key).get<std::string>(), room)
        .value;
  } catch (const Json::exception&) {
    throw BadPastUse(fmt::format("it has no {}", past_use_key), false);
  } catch (const config::BadPacking& failure) {
    throw BadPastUse(failure.what(), false);
  }
}

}  // namespace

PastUseMap::PastUseMap(Gateway& gateway, const std::string& space, ConfigKeeper::Io io)
    : gateway_(gateway), collection_("/api/v1/namespaces/" + url_escaped(space) + "/configmaps"), io_(std::move(io)) {}

void PastUseMap::restore(ApiClient::Task done) {
  io_.send({.path = fmt::format("{}/{}", collection_, past_use_map_name), .deadline = past_use_deadline},
           [this, done = std::move(done)](const Answer& answer) {
             take(answer);
             done();
           });
}

void PastUseMap::take(const Answer& answer) {
  unread_ = answer.ok() || answer.status == 404 ? std::nullopt : std::optional(describe(answer));
  if (!answer.ok()) return;
  try {
    gateway_.restore_past_use(read_past_use(past_use_in(answer.body)));
  } catch (const BadPastUse& failure) {
    is_newer_ = failure.is_newer;
    complain(fmt::format("cannot read {}, so fair shares start afresh{}: {}", past_use_map_name,
                         is_newer_ ? " and are not saved" : "", failure.what()));
  }
}

std::string PastUseMap::body_for(const std::string& text) {
  return json_text(Json{{"apiVersion", "v1"},
                        {"kind", "ConfigMap"},
                        {"metadata", {{"name", past_use_map_name}}},
                        {"binaryData", {{past_use_key, absl::Base64Escape(config::pack_tightly(text))}}}});
}

void PastUseMap::save(std::string body, ApiClient::Task done) {
  if (!done) done = [] {};
  if (is_newer_) {
    done();
  } else if (unread_) {
    complain(fmt::format("cannot read {}, so past use is not saved yet: {}", past_use_map_name, *unread_));
    restore(std::move(done));
  } else {
    body_ = std::move(body);
    done_ = std::move(done);
    send();
  }
}

void PastUseMap::send() {
  if (body_.empty() || std::exchange(is_sending_, true)) return;
  const Call put{.method = Method::Put,
                 .path = fmt::format("{}/{}", collection_, past_use_map_name),
                 .body = std::exchange(body_, {}),
                 .deadline = past_use_deadline};
  const auto finish = [this, body = put.body, done = std::exchange(done_, [] {})](const Answer& answer) {
    is_sending_ = false;
    if (answer.ok()) {
      last_complaint_.clear();
    } else {
      complain(fmt::format("cannot save past use in {}, and will try again: {}", past_use_map_name, describe(answer)));
    }
    if (!answer.ok() && body_.empty()) {
      body_ = body;
      io_.after(std::chrono::seconds(10), [this] { send(); });
    } else {
      send();
    }
    done();
  };
  io_.send(put, [this, put, finish](const Answer& answer) {
    if (answer.status != 404) {
      finish(answer);
      return;
    }
    io_.send({.method = Method::Post, .path = collection_, .body = put.body, .deadline = put.deadline}, finish);
  });
}

void PastUseMap::complain(const std::string& text) {
  if (std::exchange(last_complaint_, text) != text) log(Logger::Core, LogLevel::Warning, text);
}

}  // namespace troupe::kube
