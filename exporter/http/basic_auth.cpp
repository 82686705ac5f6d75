#include "exporter/http/basic_auth.h"

#include <crypt.h>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <strings.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "collectors/core/text.h"

namespace exporter::http {
namespace {

constexpr int kMaxWaiting = 16;  // half of the server's threads

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// "user:password", or empty.
std::string credentials_in(std::string_view authorization) {
  const auto words = collectors::split(authorization, " ");
  if (words.size() != 2 || ::strcasecmp(std::string{words[0]}.c_str(), "Basic") != 0) return "";
  const std::string_view base64 = words[1];
  std::string decoded(base64.size(), '\0');
  const int padded_size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(decoded.data()), bytes_of(base64),
                                          static_cast<int>(base64.size()));
  decoded.resize(std::max<std::ptrdiff_t>(padded_size - std::ranges::count(base64, '='), 0));
  return decoded.find('\0') == std::string::npos ? decoded : "";  // crypt() would stop there
}

bool matches(const std::string& password, const std::string& hash) {
  const auto scratch = std::make_unique<crypt_data>();
  // Not crypt_r(), which the sanitizers define too: the linker would then leave libcrypt out.
  const char* result = ::crypt_rn(password.c_str(), hash.c_str(), scratch.get(), sizeof *scratch);
  return result != nullptr && std::strlen(result) == hash.size() &&
         CRYPTO_memcmp(result, hash.data(), hash.size()) == 0;
}

}  // namespace

config::Parsed<void> check_password_hash(std::string_view hash) {
  constexpr std::string_view kDigits = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  constexpr int kLeastCost = 4;
  constexpr int kMostCost = 16;  // some seconds
  const bool is_bcrypt = hash.size() == 60 && hash[6] == '$' &&
                         (hash.starts_with("$2a$") || hash.starts_with("$2b$") || hash.starts_with("$2y$")) &&
                         hash.find_first_not_of(kDigits, 7) == std::string_view::npos;
  if (!is_bcrypt)
    return tl::unexpected<std::string>{"expected a bcrypt hash, as `htpasswd -nBC 10 USER` prints"};
  const int cost = collectors::parse_number<int>(hash.substr(4, 2)).value_or(0);
  if (cost < kLeastCost || cost > kMostCost) {
    return tl::unexpected{fmt::format("expected a bcrypt cost from {} to {}", kLeastCost, kMostCost)};
  }
  return {};
}

BasicAuth::Verdict BasicAuth::check(std::string_view authorization) {
  const std::string credentials = credentials_in(authorization);
  const auto colon = credentials.find(':');
  if (colon == std::string::npos) return Verdict::kRefused;
  const std::string user = credentials.substr(0, colon);
  Digest digest{};
  if (SHA256(bytes_of(credentials), credentials.size(), digest.data()) == nullptr) return Verdict::kBusy;
  if (has_passed(user, digest)) return Verdict::kAccepted;

  Verdict verdict = Verdict::kBusy;
  if (++waiting_ <= kMaxWaiting) {
    verdict = verify(user, credentials.substr(colon + 1), digest) ? Verdict::kAccepted : Verdict::kRefused;
  }
  --waiting_;
  return verdict;
}

bool BasicAuth::has_passed(const std::string& user, const Digest& digest) {
  const std::scoped_lock lock{passed_mutex_};
  const auto passed = passed_.find(user);
  return passed != passed_.end() && CRYPTO_memcmp(passed->second.data(), digest.data(), digest.size()) == 0;
}

bool BasicAuth::verify(const std::string& user, const std::string& password, const Digest& digest) {
  const std::scoped_lock one_at_a_time{hashing_};
  if (has_passed(user, digest)) return true;  // while we waited
  // An unknown user takes as long as a known one, so the time does not tell which exist.
  const auto known = users_.find(user);
  const bool is_known = known != users_.end();
  if (!matches(password, (is_known ? known : users_.begin())->second) || !is_known) return false;
  const std::scoped_lock lock{passed_mutex_};
  passed_[user] = digest;
  return true;
}

}  // namespace exporter::http
