#pragma once

#include <string>
#include <system_error>
#include <tl/expected.hpp>
#include <utility>

namespace collectors {

struct Error {
  enum class Kind { kNotPresent, kFailed };

  Kind kind;
  std::string message;  // what was tried, on what, and what the operator can do
  std::error_code cause;

  [[nodiscard]] bool is(std::errc code) const { return cause == code; }
};

template <class T>
using Result = tl::expected<T, Error>;

// The host has no such source, which is not a failure.
inline tl::unexpected<Error> not_present(std::string message) {
  return tl::unexpected{Error{Error::Kind::kNotPresent, std::move(message), {}}};
}

inline tl::unexpected<Error> failed(std::string message) {
  return tl::unexpected{Error{Error::Kind::kFailed, std::move(message), {}}};
}

// "<action>: <what the errno says>"
inline tl::unexpected<Error> failed(const std::string& action, int error_number) {
  const std::error_code cause{error_number, std::generic_category()};
  return tl::unexpected{Error{Error::Kind::kFailed, action + ": " + cause.message(), cause}};
}

}  // namespace collectors
