#include "runtime/kubernetes/devices/verbatim_update.hpp"

#include <absl/functional/function_ref.h>
#include <google/protobuf/unknown_field_set.h>

#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::kube {
namespace {

using WireFields = google::protobuf::UnknownFieldSet;

constexpr std::string_view protobuf_magic{"k8s\0", 4};

// The numbers in Kubernetes' `generated.proto` files.
constexpr int envelope_object = 2;
constexpr int claim_metadata = 1;
constexpr int claim_status = 3;
constexpr int metadata_version = 6;
constexpr int metadata_finalizers = 14;
constexpr int status_reserved_for = 2;
constexpr std::array<std::pair<const char*, int>, 4> consumer_fields{
    {{"apiGroup", 1}, {"resource", 3}, {"name", 4}, {"uid", 5}}};

// False if the outer message has no such inner one, or `edit` returns false.
bool edit_message(WireFields& outer, int number, absl::FunctionRef<bool(WireFields&)> edit) {
  for (int index = 0; index < outer.field_count(); ++index) {
    google::protobuf::UnknownField& field = *outer.mutable_field(index);
    if (field.number() != number || field.type() != google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) continue;
    WireFields inner;
    return inner.ParseFromString(field.length_delimited()) && edit(inner) &&
           inner.SerializeToString(field.mutable_length_delimited());
  }
  return false;
}

// The patch's version takes the place of the one that was read, so that the update fails where the patch would.
bool edit_metadata(WireFields& metadata, const Json& change) {
  metadata.DeleteByNumber(metadata_version);
  metadata.AddLengthDelimited(metadata_version, change.at("resourceVersion").get<std::string>());
  if (!change.contains("finalizers")) return true;
  metadata.DeleteByNumber(metadata_finalizers);
  for (const Json& each : change.at("finalizers"))
    metadata.AddLengthDelimited(metadata_finalizers, each.get<std::string>());
  return true;
}

bool edit_consumers(WireFields& status, const Json& consumers) {
  status.DeleteByNumber(status_reserved_for);
  for (const Json& each : consumers) {
    WireFields consumer;
    for (const auto& [name, number] : consumer_fields) consumer.AddLengthDelimited(number, each.value(name, ""));
    if (!consumer.SerializeToString(status.AddLengthDelimited(status_reserved_for))) return false;
  }
  return true;
}

}  // namespace

std::optional<Call> verbatim_read(const Call& patch) {
  if (patch.method != Method::Patch) return std::nullopt;
  const Json change = Json::parse(patch.body);
  const bool of_status = change.contains("status");
  if (of_status && (change.at("status").size() != 1 || !change.at("status").contains("reservedFor")))
    return std::nullopt;
  return Call{Method::Get, patch.path.substr(0, of_status ? patch.path.rfind('/') : std::string::npos),
              std::string(protobuf_type)};
}

std::optional<Call> verbatim_update(const Call& patch, std::string_view claim) {
  const Json change = Json::parse(patch.body);
  const auto edit_claim = [&](WireFields& fields) {
    return edit_message(fields, claim_metadata,
                        [&](WireFields& each) { return edit_metadata(each, change.at("metadata")); }) &&
           (!change.contains("status") || edit_message(fields, claim_status, [&](WireFields& each) {
             return edit_consumers(each, change.at("status").at("reservedFor"));
           }));
  };
  WireFields envelope;
  std::string body;
  if (!claim.starts_with(protobuf_magic) ||
      !envelope.ParseFromString(std::string(claim.substr(protobuf_magic.size()))) ||
      !edit_message(envelope, envelope_object, edit_claim) || !envelope.SerializeToString(&body)) {
    return std::nullopt;
  }
  return Call{Method::Put, patch.path, std::string(protobuf_type), std::string(protobuf_magic) + body};
}

}  // namespace troupe::kube
