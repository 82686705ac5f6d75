#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "config/text_file.h"

namespace exporter::http {

using PasswordHashes = std::map<std::string, std::string, std::less<>>;  // by user

// Refuses all but bcrypt, as crypt() also takes DES.
[[nodiscard]] config::Parsed<void> check_password_hash(std::string_view hash);

// Checks Authorization headers. bcrypt is slow by design, so a password is hashed only until it has passed,
// and one at a time: wrong ones cost a core at most, and do not delay a known scraper.
class BasicAuth {
 public:
  enum class Verdict { kAccepted, kRefused, kBusy };

  explicit BasicAuth(PasswordHashes users) : users_{std::move(users)} {}  // at least one
  [[nodiscard]] Verdict check(std::string_view authorization);

 private:
  using Digest = std::array<unsigned char, 32>;

  [[nodiscard]] bool has_passed(const std::string& user, const Digest& digest);
  [[nodiscard]] bool verify(const std::string& user, const std::string& password, const Digest& digest);

  const PasswordHashes users_;
  std::mutex hashing_;
  std::atomic<int> waiting_ = 0;
  std::mutex passed_mutex_;
  std::map<std::string, Digest> passed_;  // by user
};

}  // namespace exporter::http
