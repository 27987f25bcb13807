#pragma once

#include <set>
#include <string>
#include <string_view>

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

// For this folder's sources only.
namespace troupe::kube::admission {

// A JSON Patch for a pod or a pod template. It leaves out what would change nothing.
class PodPatch {
 public:
  // `pointer` leads from the request's object to `pod`.
  PodPatch(const Field& pod, const std::string& pointer) : pod_(pod), root_(pointer) {}

  void label(std::string_view key, std::string_view value) { set({"metadata", "labels", key}, value); }
  void annotate(std::string_view key, std::string_view value) { set({"metadata", "annotations", key}, value); }
  // The pod must have the annotation.
  void remove_annotation(std::string_view key) {
    const Json::json_pointer path = root_ / "metadata" / "annotations" / std::string(key);
    operations_.push_back({{"op", "remove"}, {"path", path.to_string()}});
  }
  void set_scheduler(std::string_view name) { set({"spec", "schedulerName"}, name); }

  std::string text() const { return operations_.empty() ? "" : json_text(operations_); }

 private:
  // `add` replaces a member that exists, but does not make the objects above it.
  void set(std::initializer_list<std::string_view> steps, std::string_view value) {
    Field field = pod_;
    Json::json_pointer path = root_;
    for (const std::string_view step : steps) {
      if (!field && made_.insert(path.to_string()).second) add(path, Json::object());
      field = field[step];
      path /= std::string(step);
    }
    if (field.text() != value) add(path, value);
  }

  void add(const Json::json_pointer& path, const Json& value) {
    operations_.push_back({{"op", "add"}, {"path", path.to_string()}, {"value", value}});
  }

  Field pod_;
  Json::json_pointer root_;
  std::set<std::string> made_;
  Json operations_ = Json::array();
};

}  // namespace troupe::kube::admission
