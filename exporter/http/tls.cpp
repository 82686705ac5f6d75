#include "exporter/http/tls.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <span>

namespace exporter::http {
namespace {

std::shared_ptr<SSL_CTX> new_context() { return {SSL_CTX_new(TLS_server_method()), SSL_CTX_free}; }

bool set_identity(SSL* connection, const TlsSettings& settings) {
  return SSL_use_cert_and_key(connection, settings.chain.front().get(), settings.key.get(), nullptr, 1) ==
             1 &&
         std::ranges::all_of(std::span{settings.chain}.subspan(1), [&](const auto& certificate) {
           return SSL_add1_chain_cert(connection, certificate.get()) == 1;
         });
}

bool set_protocols(SSL* connection, const TlsSettings& settings) {
  if (settings.prefer_own_ciphers) SSL_set_options(connection, SSL_OP_CIPHER_SERVER_PREFERENCE);
  return SSL_set_min_proto_version(connection, settings.min_version) == 1 &&
         SSL_set_max_proto_version(connection, settings.max_version) == 1 &&
         (settings.tls12_ciphers.empty() ||
          SSL_set_cipher_list(connection, settings.tls12_ciphers.c_str()) == 1) &&
         (settings.tls13_ciphers.empty() ||
          SSL_set_ciphersuites(connection, settings.tls13_ciphers.c_str()) == 1) &&
         (settings.curves.empty() || SSL_set1_groups_list(connection, settings.curves.c_str()) == 1);
}

bool set_client_policy(SSL* connection, const TlsSettings& settings) {
  if (!settings.clients.asked) return true;
  SSL_set_verify(connection,
                 SSL_VERIFY_PEER | (settings.clients.required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
                 nullptr);
  const std::shared_ptr<X509_STORE> store{X509_STORE_new(), X509_STORE_free};
  X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);  // an intermediate may be the authority
  const auto trust = [&](const auto& authority) {
    return X509_STORE_add_cert(store.get(), authority.get()) == 1 &&
           SSL_add_client_CA(connection, authority.get()) == 1;
  };
  return std::ranges::all_of(settings.client_authorities, trust) &&
         SSL_set1_verify_cert_store(connection, store.get()) == 1;
}

bool apply(SSL* connection, const TlsSettings& settings) {
  return set_identity(connection, settings) && set_protocols(connection, settings) &&
         set_client_policy(connection, settings);
}

// Empty for the kinds that cannot be allowed.
std::string text_of(const GENERAL_NAME* name) {
  int kind = 0;
  const auto* value = static_cast<const ASN1_STRING*>(GENERAL_NAME_get0_value(name, &kind));
  if (kind != GEN_DNS && kind != GEN_EMAIL && kind != GEN_URI && kind != GEN_IPADD) return "";
  std::string bytes{reinterpret_cast<const char*>(ASN1_STRING_get0_data(value)),
                    static_cast<std::size_t>(ASN1_STRING_length(value))};
  if (kind != GEN_IPADD) return bytes;
  std::array<char, INET6_ADDRSTRLEN> address{};
  if (bytes.size() == sizeof(in_addr)) ::inet_ntop(AF_INET, bytes.data(), address.data(), address.size());
  if (bytes.size() == sizeof(in6_addr)) ::inet_ntop(AF_INET6, bytes.data(), address.data(), address.size());
  return address.data();
}

bool has_one_of(const X509* certificate, const std::vector<std::string>& allowed) {
  const std::shared_ptr<GENERAL_NAMES> names{
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free};
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    const std::string name = text_of(sk_GENERAL_NAME_value(names.get(), i));
    if (!name.empty() && std::ranges::count(allowed, name) > 0) return true;
  }
  return false;
}

bool accepts_client(X509_STORE_CTX* presented, const TlsSettings& settings) {
  if (!settings.clients.verified) return true;
  if (X509_verify_cert(presented) != 1) return false;
  const std::vector<std::string>& allowed = settings.allowed_client_names;
  if (allowed.empty() || has_one_of(X509_STORE_CTX_get0_cert(presented), allowed)) return true;
  X509_STORE_CTX_set_error(presented, X509_V_ERR_CERT_REJECTED);
  return false;
}

}  // namespace

config::Parsed<void> TlsSettings::check() const {
  const std::shared_ptr<SSL> trial{SSL_new(new_context().get()), SSL_free};
  if (trial == nullptr || !apply(trial.get(), *this)) return tl::unexpected{take_openssl_error()};
  return {};
}

Tls::Tls(std::function<std::shared_ptr<const TlsSettings>()> settings,
         std::function<void(int socket)> on_connection, Doorman& doorman)
    : settings_{std::move(settings)},
      on_connection_{std::move(on_connection)},
      doorman_{doorman},
      context_{new_context()} {
  // A resumed session would outlive the settings that admitted it.
  SSL_CTX_set_options(context(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context(), 0);
  // CivetWeb times each write, so a long one must report its progress.
  SSL_CTX_set_mode(context(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);

  SSL_CTX_set_app_data(context(), this);
  SSL_CTX_set_info_callback(context(), [](const SSL* connection, int event, int /*value*/) {
    const Tls& self = *static_cast<Tls*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)));
    if (event == SSL_CB_HANDSHAKE_START) self.on_connection_(SSL_get_fd(connection));
    if (event == SSL_CB_ACCEPT_LOOP) self.doorman_.set(Doorman::Activity::kWorking);  // a message has come
    if (event == SSL_CB_ACCEPT_EXIT) self.doorman_.set(Doorman::Activity::kReceiving);
  });
  const auto on_hello = [](SSL* connection, int* /*alert*/, void* self) {
    return apply(connection, *static_cast<Tls*>(self)->settings_()) ? SSL_CLIENT_HELLO_SUCCESS
                                                                    : SSL_CLIENT_HELLO_ERROR;
  };
  SSL_CTX_set_client_hello_cb(context(), on_hello, this);
  const auto on_certificate = [](X509_STORE_CTX* presented, void* self) {
    return accepts_client(presented, *static_cast<Tls*>(self)->settings_()) ? 1 : 0;
  };
  SSL_CTX_set_cert_verify_callback(context(), on_certificate, this);
}

}  // namespace exporter::http
