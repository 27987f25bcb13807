#include "runtime/kubernetes/admission/record_guard.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/kubernetes/admission/pod_fields.hpp"
#include "runtime/kubernetes/admission/routing.hpp"
#include "runtime/kubernetes/objects/admission_record.hpp"
#include "runtime/kubernetes/objects/keys.hpp"

namespace troupe::kube::admission {
namespace {

// A Binding does not say whose pod it binds, but its record does. That of another installation is left alone.
bool changes_record(const ReviewContext& context, const Request& request) {
  if (request.kind == "/Binding") {
    const auto is_for = [&](const std::string& name) {
      return annotation_on(request.object, keys::admission_record).starts_with(admission_record_prefix(name));
    };
    return request.user != context.scheduler().account && std::ranges::any_of(context.scheduler().names.all, is_for);
  }
  return request.kind == "/Pod" && request.old_object && names_scheduler(context, request.object) &&
         annotation_on(request.object, keys::admission_record) !=
             annotation_on(request.old_object, keys::admission_record);
}

std::string record_rule() {
  return fmt::format("only the scheduler may write the annotation {}", keys::admission_record);
}

}  // namespace

void undo_change_of_record(const ReviewContext& context, const Request& request, Verdict& verdict) {
  if (!changes_record(context, request)) return;
  PodPatch patch(request.object, "");
  if (const std::string_view kept = annotation_on(request.old_object, keys::admission_record); kept.empty()) {
    patch.remove_annotation(keys::admission_record);
  } else {
    patch.annotate(keys::admission_record, kept);
  }
  verdict.patch = patch.text();
  verdict.warnings.push_back(record_rule() + ", so it stays as it was");
}

void deny_change_of_record(const ReviewContext& context, const Request& request) {
  if (changes_record(context, request)) throw Denied(record_rule());
}

}  // namespace troupe::kube::admission
