#pragma once

#include <openssl/prov_ssl.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "exporter/http/doorman.h"
#include "exporter/http/pem.h"

namespace exporter::http {

// What a handshake offers and demands.
struct TlsSettings {
  Certificates chain;  // ours first
  std::shared_ptr<EVP_PKEY> key;
  int min_version = TLS1_2_VERSION;
  int max_version = TLS1_3_VERSION;
  // Lists in OpenSSL's syntax. An empty one leaves its default.
  std::string tls12_ciphers = "ECDHE+AESGCM:ECDHE+CHACHA20";
  std::string tls13_ciphers;
  std::string curves;
  bool prefer_own_ciphers = true;

  struct Clients {
    bool asked = false;  // for a certificate
    bool required = false;
    bool verified = false;
  } clients;
  Certificates client_authorities;
  std::vector<std::string> allowed_client_names;  // none: any

  // Whether OpenSSL accepts them.
  [[nodiscard]] config::Parsed<void> check() const;
};

// OpenSSL's context for the server. Each handshake takes the settings of its moment.
class Tls {
 public:
  // `on_connection` is called on the connection's thread, before anything is read.
  Tls(std::function<std::shared_ptr<const TlsSettings>()> settings,
      std::function<void(int socket)> on_connection, Doorman& doorman);
  Tls(const Tls&) = delete;
  Tls& operator=(const Tls&) = delete;

  [[nodiscard]] SSL_CTX* context() const { return context_.get(); }

 private:
  std::function<std::shared_ptr<const TlsSettings>()> settings_;
  std::function<void(int socket)> on_connection_;
  Doorman& doorman_;
  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace exporter::http
