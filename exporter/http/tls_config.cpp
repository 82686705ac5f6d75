#include "exporter/http/tls_config.h"

#include <fmt/format.h>
#include <openssl/ssl.h>

#include <array>

namespace exporter::http {
namespace {

using config::Value;

// Text that is given in place, as `cert`, or by its file, as `cert_file`. An empty one counts as left out.
class Pem {
 public:
  explicit Pem(const FileReader& read_file) : read_file_{read_file} {}

  [[nodiscard]] config::Reader in_place() {
    return [this](const Value& value) {
      if (!value.lines().empty()) take(value, value.lines());
    };
  }

  [[nodiscard]] config::Reader in_file() {
    return [this](const Value& value) {
      if (value.text().empty()) return;
      const auto text = read_file_(value.text());
      if (!text) value.refuse(text.error());
      take(value, *text);
    };
  }

  [[nodiscard]] bool is_given() const { return source_.has_value(); }

  template <class T>
  [[nodiscard]] T parse(config::Parsed<T> (*parser)(const std::string&)) const {
    config::Parsed<T> parsed = parser(text_);
    if (!parsed) source_->refuse(parsed.error());
    return *std::move(parsed);
  }

 private:
  void take(const Value& source, std::string text) {
    if (is_given()) source.refuse("give either the text or its file");
    source_ = source;
    text_ = std::move(text);
  }

  const FileReader& read_file_;
  std::optional<Value> source_;
  std::string text_;
};

int read_version(const Value& value) {
  return TLS1_VERSION + static_cast<int>(value.choice({"TLS10", "TLS11", "TLS12", "TLS13"}));
}

TlsSettings::Clients read_client_auth(const Value& value) {
  if (value.text().empty()) return {};
  constexpr auto kPolicies = std::to_array<TlsSettings::Clients>({
      {},
      {.asked = true},
      {.asked = true, .required = true},
      {.asked = true, .required = true},
      {.asked = true, .verified = true},
      {.asked = true, .required = true, .verified = true},
  });
  return kPolicies.at(
      value.choice({"NoClientCert", "RequestClientCert", "RequireAnyClientCert", "RequireClientCert",
                    "VerifyClientCertIfGiven", "RequireAndVerifyClientCert"}));
}

std::vector<std::string> read_names(const Value& list) {
  std::vector<std::string> names;
  for (const Value& name : list.list()) names.push_back(name.text());
  if (names.empty()) list.refuse("an empty list would admit nobody");
  return names;
}

void read_ciphers(const Value& list, TlsSettings& settings) {
  std::vector<std::string> tls12;
  std::vector<std::string> tls13;
  for (const Value& item : list.list()) {
    const std::string name = item.text();
    const std::string openssl_name = OPENSSL_cipher_name(name.c_str());
    const bool is_tls13 = openssl_name == name;
    // The others need parameters or secrets that this file cannot give, or hide nothing.
    const bool is_usable =
        is_tls13 || ((name.starts_with("TLS_ECDHE_RSA") || name.starts_with("TLS_RSA_WITH") ||
                      name.starts_with("TLS_ECDHE_ECDSA")) &&
                     name.find("_NULL_") == std::string::npos);
    if (openssl_name == "(NONE)" || !is_usable) {
      item.refuse(
          fmt::format("{} is not a supported suite, as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 is", name));
    }
    (is_tls13 ? tls13 : tls12).push_back(openssl_name);
  }
  if (tls12.empty() && tls13.empty()) return;
  settings.tls12_ciphers = fmt::format("{}", fmt::join(tls12, ":"));
  settings.tls13_ciphers = fmt::format("{}", fmt::join(tls13, ":"));
}

std::string read_curves(const Value& list) {
  constexpr std::array kCurves{"P-256", "P-384", "P-521", "X25519"};
  std::vector<const char*> curves;
  for (const Value& item : list.list()) {
    curves.push_back(kCurves.at(item.choice({"CurveP256", "CurveP384", "CurveP521", "X25519"})));
  }
  return fmt::format("{}", fmt::join(curves, ":"));
}

// Refuses what looks like protection and would give none, or would admit nobody.
void check_consistency(const Value& section, const TlsSettings& settings) {
  const bool has_authorities = !settings.client_authorities.empty();
  if (has_authorities && !settings.clients.verified) {
    section.refuse("a client CA needs client_auth_type: RequireAndVerifyClientCert");
  }
  if (settings.clients.verified && !has_authorities) {
    section.refuse("this client_auth_type needs client_ca_file; the system's authorities are never trusted");
  }
  if (!settings.allowed_client_names.empty() && !(settings.clients.required && settings.clients.verified)) {
    section.refuse("client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert");
  }
  if (settings.min_version > settings.max_version) {
    section.refuse("min_version, max_version and cipher_suites leave neither TLS12 nor TLS13");
  }
  if (X509_check_private_key(settings.chain.front().get(), settings.key.get()) != 1) {
    section.refuse("the key does not belong to the first certificate: " + take_openssl_error());
  }
  if (const auto accepted = settings.check(); !accepted) section.refuse(accepted.error());
}

}  // namespace

std::optional<TlsSettings> read_tls_config(const Value& section, const FileReader& read_file) {
  if (section.entries().empty()) return std::nullopt;
  TlsSettings settings;
  Pem chain{read_file};
  Pem key{read_file};
  Pem authorities{read_file};
  section.read({
      {"cert", chain.in_place()},
      {"cert_file", chain.in_file()},
      {"key", key.in_place()},
      {"key_file", key.in_file()},
      {"client_ca", authorities.in_place()},
      {"client_ca_file", authorities.in_file()},
      {"client_auth_type", [&](const Value& value) { settings.clients = read_client_auth(value); }},
      {"client_allowed_sans", [&](const Value& value) { settings.allowed_client_names = read_names(value); }},
      {"min_version", [&](const Value& value) { settings.min_version = read_version(value); }},
      {"max_version", [&](const Value& value) { settings.max_version = read_version(value); }},
      {"cipher_suites", [&](const Value& value) { read_ciphers(value, settings); }},
      {"curve_preferences", [&](const Value& value) { settings.curves = read_curves(value); }},
      {"prefer_server_cipher_suites",
       [&](const Value& value) { settings.prefer_own_ciphers = value.flag(); }},
  });
  if (!chain.is_given() || !key.is_given()) section.refuse("TLS needs both cert_file and key_file");
  settings.chain = chain.parse(parse_certificates);
  settings.key = key.parse(parse_private_key);
  if (authorities.is_given()) settings.client_authorities = authorities.parse(parse_certificates);
  settings.min_version =
      std::max(settings.min_version, settings.tls12_ciphers.empty() ? TLS1_3_VERSION : TLS1_2_VERSION);
  check_consistency(section, settings);
  return settings;
}

}  // namespace exporter::http
