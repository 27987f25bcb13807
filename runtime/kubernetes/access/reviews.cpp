#include "runtime/kubernetes/access/reviews.hpp"

#include <absl/strings/escaping.h>

#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::kube {
namespace {

Call review_call(const std::string& group, const std::string& kind, const std::string& plural, Json spec) {
  return {.method = Method::Post,
          .path = "/apis/" + group + "/v1/" + plural,
          .body = json_text({{"apiVersion", group + "/v1"}, {"kind", kind}, {"spec", std::move(spec)}}),
          .deadline = std::chrono::seconds(5)};
}

Call subject_review(const ReviewedUser& user, const char* kind, Json attributes) {
  return review_call("authorization.k8s.io", "SubjectAccessReview", "subjectaccessreviews",
                     {{"user", user.name},
                      {"uid", user.uid},
                      {"groups", user.groups},
                      {"extra", user.extra},
                      {kind, std::move(attributes)}});
}

}  // namespace

Call token_review(const std::string& token) {
  return review_call("authentication.k8s.io", "TokenReview", "tokenreviews", {{"token", token}});
}

Call access_review(const ReviewedUser& user, const std::string& verb, const std::string& path) {
  return subject_review(user, "nonResourceAttributes", {{"verb", verb}, {"path", path}});
}

Call pod_list_review(const ReviewedUser& user, const std::string& space) {
  return subject_review(user, "resourceAttributes",
                        {{"verb", "list"}, {"version", "v1"}, {"resource", "pods"}, {"namespace", space}});
}

std::string identity_of(const ReviewedUser& user) {
  return absl::Base64Escape(json_text(Json::array({user.name, user.uid, user.groups, user.extra})));
}

std::optional<ReviewedUser> user_of_identity(const std::string& identity) {
  std::string text;
  if (!absl::Base64Unescape(identity, &text)) return std::nullopt;
  try {
    const Json parts = Json::parse(text);
    ReviewedUser user;
    parts.at(0).get_to(user.name);
    parts.at(1).get_to(user.uid);
    parts.at(2).get_to(user.groups);
    parts.at(3).get_to(user.extra);
    return user;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::optional<ReviewedUser> user_in(const Answer& answer) {
  if (!answer.ok()) return std::nullopt;
  try {
    const Json status = Json::parse(answer.body).at("status");
    ReviewedUser user;
    if (!status.value("authenticated", false)) return user;
    const Json& info = status.at("user");
    return ReviewedUser{info.at("username").get<std::string>(), info.value("uid", user.uid),
                        info.value("groups", user.groups), info.value("extra", user.extra)};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::optional<bool> permission_in(const Answer& answer) {
  if (!answer.ok()) return std::nullopt;
  try {
    return Json::parse(answer.body).at("status").at("allowed").get<bool>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace troupe::kube
