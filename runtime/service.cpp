#include "runtime/service.hpp"

#include <stdexcept>

#include <fmt/format.h>
#include <re2/re2.h>

#include "messages/names.hpp"

namespace troupe {

Address Address::parse(const std::string& text) {
  static const RE2 form(R"(([^\s:\[\]]+|\[[^\s\[\]]+\]):(\d{1,5}))");
  Address address;
  if (!RE2::FullMatch(text, form, &address.host, &address.port) || address.port > UINT16_MAX) {
    throw std::invalid_argument(excerpt(text) + " is not of the form HOST:PORT, such as 127.0.0.1:9080");
  }
  if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);
  return address;
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Service::Service(const ServiceOptions& options)
    : options_(options),
      core_(options.scheduler, options.threading, outbox_),
      gateway_(core_, options.default_configuration),
      health_(gateway_),
      health_watch_(health_),
      api_(gateway_, health_),
      http_(options.http.host, options.http.port, api_),
      grpc_(options.grpc.text(), gateway_, outbox_) {}

}  // namespace troupe
