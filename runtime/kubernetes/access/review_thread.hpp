#pragma once

#include <thread>
#include <utility>

#include "runtime/kubernetes/access/reviewer.hpp"
#include "runtime/kubernetes/api/api_client.hpp"

namespace troupe::kube {

// Runs the reviews on a thread and a connection of their own, so that they and the binds never wait for each other.
class ReviewThread {
 public:
  explicit ReviewThread(Login login) : client_(std::move(login)) {}
  ReviewThread(const ReviewThread&) = delete;
  ReviewThread& operator=(const ReviewThread&) = delete;
  ~ReviewThread() { client_.stop(); }

  Authorizer authorizer() {
    return [this](AccessRequest request, OnAccessDecision on_decision) {
      client_.post([this, request = std::move(request), on_decision = std::move(on_decision)] {
        reviewer_.check(request, on_decision);
      });
    };
  }

 private:
  void run();

  ApiClient client_;
  AccessReviewer reviewer_{
      {[this](Call call, ApiClient::OnAnswer on_answer) { client_.send(std::move(call), std::move(on_answer)); },
       [] { return std::chrono::steady_clock::now(); },
       [this](std::chrono::nanoseconds delay, ApiClient::Task task) { client_.after(delay, std::move(task)); }}};
  std::jthread thread_{[this] { run(); }};  // last, as it uses the rest
};

}  // namespace troupe::kube
