// libFuzzer's entry points. TROUPE_FUZZ_TARGET picks the parser, and TROUPE_FUZZ_SEEDS a folder to fill with seeds.
#include <cstdlib>
#include <iostream>
#include <map>

#include <google/protobuf/stubs/logging.h>
#include <simdjson.h>

#include "messages/acl.hpp"
#include "messages/cel/unicode.hpp"
#include "messages/devices/device_selector.hpp"
#include "messages/duration_text.hpp"
#include "runtime/base/address.hpp"
#include "runtime/base/csv/table.hpp"
#include "runtime/base/log.hpp"
#include "runtime/base/tls/exposure.hpp"
#include "runtime/config/load.hpp"
#include "runtime/config/quantity.hpp"
#include "runtime/grpc/codec/bounded_parse.hpp"
#include "runtime/grpc/codec/decoder.hpp"
#include "runtime/grpc/codec/encoder.hpp"
#include "runtime/kubernetes/objects/core_values.hpp"
#include "runtime/kubernetes/objects/quantity.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "tests/fuzz/seeds.hpp"
#include "tests/messages/cel/sample_device.hpp"

namespace troupe::fuzz {
namespace {

void require(bool holds, const char* law) {
  if (holds) return;
  std::cerr << "broken: " << law << '\n';
  std::abort();
}

void check_outcome(const LoadedConfig& loaded) {
  require((loaded.configuration != nullptr) == loaded.errors.empty(), "a configuration or errors, never both");
  require(loaded.errors.empty() || !describe(loaded.errors).empty(), "an error has a text");
}

void config_text(std::string_view text) { check_outcome(load_config(text)); }

void manifest(std::string_view text) { check_outcome(load_config_file_text(text)); }

void quantity(std::string_view text) {
  const kube::Quantity ones = kube::read_quantity(text, false);
  const kube::Quantity thousandths = kube::read_quantity(text, true);
  require(!thousandths.problem.empty() || (Amount{thousandths.amount} + 999) / 1000 == ones.amount,
          "both units of a Kubernetes quantity round up alike");
  for (const char* type : {"vcore", "memory"}) {
    const config::ParsedQuantity parsed = config::parse_quantity(type, text);
    if (!parsed.problem.empty()) continue;
    require(parsed.stored >= 0, "a quantity is not negative");
    const config::ParsedQuantity again = config::parse_quantity(type, config::format_quantity(type, parsed.stored));
    require(again.problem.empty() && again.stored == parsed.stored, "a written quantity reads back");
  }
}

void duration(std::string_view text) {
  const auto parsed = parse_duration(text);
  require(!parsed || parse_duration(format_duration(*parsed)) == parsed, "a written duration reads back");
}

void acl(std::string_view text) {
  const auto parsed = Acl::parse(text);
  if (!parsed || text.find('*') != std::string_view::npos) return;
  require(!parsed->admits({std::string(text) + "x", {std::string(text) + "y"}}), "only those named are admitted");
}

void csv_table(std::string_view bytes) {
  try {
    for (const csv::Row& row : csv::parse_table(bytes, "file", {"name", "count"})) {
      require(!row.text("name").empty(), "a cell that is given has text");
      require(row.whole_number("count", 1000) <= 1000, "a number keeps its bound");
    }
  } catch (const csv::Error& error) {
    require(std::string_view(error.what()).starts_with("file"), "an error names the file");
  }
}

void address(std::string_view text) {
  std::optional<Address> parsed;
  try {
    parsed = Address::parse(std::string(text));
  } catch (const std::invalid_argument&) {
    return;
  }
  const Address again = Address::parse(parsed->text());
  require(again.host == parsed->host && again.port == parsed->port, "a written address reads back");
  require(is_loopback(again.host) != exposure_of(again.host, {}, false).has_value(), "only loopback is open");
}

// Returns how many inputs are owed a verdict. Each is refused, as for an unknown partition, and the refusal read back.
template <class Wire, class Response>
int decode(std::string_view bytes, Wire& wire) {
  const bool counted = !count_request(bytes, wire);
  if (parse_request(bytes, wire)) {
    wire.Clear();
    return 0;
  }
  const auto is_group_tag = [](char byte) { return (byte & 7) == 3; };
  require(counted || std::any_of(bytes.begin(), bytes.end(), is_group_tag), "what protobuf reads can be counted");
  UserResolver users(nullptr);
  int verdicts = 0;
  for (Request& request : Decoder().decode(wire, users, Time())) {
    for (Input& input : request.inputs) {
      const auto refusal = refusal_of(std::move(input), "refused");
      if (!refusal) continue;
      Response response;
      require(encode(std::span(&*refusal, 1), request.partition, response) == 1, "a refusal is encoded");
      require(Response().ParseFromString(response.SerializeAsString()), "a shim can read a refusal");
      ++verdicts;
    }
  }
  return verdicts;
}

// The first byte picks the stream.
void request(std::string_view bytes) {
  using namespace si::v1;
  if (bytes.empty()) return;
  const int stream = static_cast<unsigned char>(bytes.front()) % 3;
  bytes.remove_prefix(1);
  if (stream == 0) {
    NodeRequest wire;
    const int verdicts = decode<NodeRequest, NodeResponse>(bytes, wire);
    const auto is_new = [](const NodeInfo& node) {
      return node.action() == NodeInfo::CREATE || node.action() == NodeInfo::CREATE_DRAIN;
    };
    require(verdicts == std::count_if(wire.nodes().begin(), wire.nodes().end(), is_new), "no node is lost");
  } else if (stream == 1) {
    ApplicationRequest wire;
    const int verdicts = decode<ApplicationRequest, ApplicationResponse>(bytes, wire);
    require(verdicts == wire.new__size(), "no application is lost");
  } else {
    AllocationRequest wire;
    const int verdicts = decode<AllocationRequest, AllocationResponse>(bytes, wire);
    require(verdicts == wire.allocations_size(), "no ask is lost");
  }
}

void pod(std::string_view text) {
  simdjson::dom::parser parser;
  simdjson::dom::element object;
  if (parser.parse(std::string(text)).get(object) != simdjson::SUCCESS) return;
  static kube::Interners interners;
  const kube::Pod read = kube::read_pod(object, {}, interners);
  const auto ask = kube::ask_of(read, kube::traits_of(read, nullptr, {}, interners), nullptr);
  require(!ask->size().any_negative(), "no size is negative");
  require(!read.extras->blocked_reason.empty() || ask->size().any_positive(), "a pod that may be placed has a size");
  require(!read.ours() || !kube::application_of(read, nullptr, false).name.empty(), "our pods have an application");
  for (const kube::PodGroupApi& api : kube::pod_group_apis()) {
    const GangMinimum minimum = kube::read_pod_group(api.kind, object).spec.minimum;
    require(minimum.by_group.total() <= minimum.members && minimum.members <= max_members, "a minimum is in range");
  }
}

void selector(std::string_view text) {
  static const Device device = sample_device();
  const DeviceSelector::Result result = DeviceSelector(std::string(text)).test(device);
  require(result.error.size() < 1000 && cel::is_utf8(result.error), "an error fits into an event");
  if (!result.error.empty()) return;
  const DeviceSelector::Result opposite = DeviceSelector("!(" + std::string(text) + "\n)").test(device);
  const bool at_a_limit = opposite.error.starts_with("it");
  require(at_a_limit || (opposite.error.empty() && opposite.matches != result.matches), "`!` turns a result round");
}

void (*chosen)(std::string_view) = nullptr;

void choose() {
  const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"config", config_text}, {"manifest", manifest}, {"quantity", quantity},
      {"duration", duration},  {"acl", acl},           {"csv", csv_table},
      {"address", address},    {"request", request},   {"pod", pod},
      {"selector", selector}};
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread runs yet
  const char* name = std::getenv("TROUPE_FUZZ_TARGET");
  require(name != nullptr && targets.contains(name), "TROUPE_FUZZ_TARGET names a target");
  chosen = targets.at(name);
  if (const char* folder = std::getenv("TROUPE_FUZZ_SEEDS")) write_seeds(name, folder);
  // NOLINTEND(concurrency-mt-unsafe)
  set_log_levels({{"log.level", "fatal"}});
  google::protobuf::SetLogHandler(nullptr);
}

}  // namespace
}  // namespace troupe::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  troupe::fuzz::choose();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  troupe::fuzz::chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
