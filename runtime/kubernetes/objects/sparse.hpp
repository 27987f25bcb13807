#pragma once

#include <memory>

namespace troupe::kube {

// A value that few objects set. It takes only a pointer's room until it is edited.
template <class Value>
class Sparse {
 public:
  Sparse() = default;
  Sparse(const Sparse& other) : value_(other.value_ ? std::make_unique<Value>(*other.value_) : nullptr) {}
  Sparse(Sparse&&) noexcept = default;
  Sparse& operator=(const Sparse& other) {
    if (this != &other) *this = Sparse(other);
    return *this;
  }
  Sparse& operator=(Sparse&&) noexcept = default;
  ~Sparse() = default;

  const Value* operator->() const { return value_ ? value_.get() : &unset; }
  Value& edit() {
    if (!value_) value_ = std::make_unique<Value>();
    return *value_;
  }

 private:
  static inline const Value unset{};  // NOLINT(bugprone-throwing-static-initialization): empty members allocate nothing

  std::unique_ptr<Value> value_;
};

}  // namespace troupe::kube
