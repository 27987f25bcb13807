#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/kubernetes/api/call.hpp"

// TokenReview and SubjectAccessReview, as the API server takes and answers them.
namespace troupe::kube {

// How long a review that has granted something counts.
inline constexpr std::chrono::seconds grant_lifetime{30};

struct ReviewedUser {
  std::string name;  // empty if the token is not valid
  std::string uid;
  std::vector<std::string> groups;
  std::map<std::string, std::vector<std::string>> extra;
};

Call token_review(const std::string& token);
Call access_review(const ReviewedUser& user, const std::string& verb, const std::string& path);

// Whether the user may list the pods of a namespace, or of all if it is empty.
Call pod_list_review(const ReviewedUser& user, const std::string& space);

// The user as one word, which one replica can pass to another, and back.
std::string identity_of(const ReviewedUser& user);
std::optional<ReviewedUser> user_of_identity(const std::string& identity);

// These read a review's result. Both return nothing if the API server has given none.
std::optional<ReviewedUser> user_in(const Answer& answer);
std::optional<bool> permission_in(const Answer& answer);

}  // namespace troupe::kube
