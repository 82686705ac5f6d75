#include "exporter/http/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

namespace exporter::http {
namespace {

auto reader_of(const std::string& pem) {
  return std::unique_ptr<BIO, decltype(&BIO_free)>{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                   BIO_free};
}

// OpenSSL's own would ask on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*user*/) { return -1; }

}  // namespace

config::Parsed<Certificates> parse_certificates(const std::string& pem) {
  const auto reader = reader_of(pem);
  Certificates certificates;
  while (X509* certificate = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(certificate, X509_free);
  }
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const std::string cause = take_openssl_error();
  if (!reached_end) return tl::unexpected{"a certificate is damaged: " + cause};
  if (certificates.empty()) return tl::unexpected<std::string>{"expected a certificate in PEM form"};
  return certificates;
}

config::Parsed<std::shared_ptr<EVP_PKEY>> parse_private_key(const std::string& pem) {
  EVP_PKEY* key = PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_passphrase, nullptr);
  ERR_clear_error();
  if (key == nullptr)
    return tl::unexpected<std::string>{"expected a private key in PEM form, with no passphrase"};
  return std::shared_ptr<EVP_PKEY>{key, EVP_PKEY_free};
}

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

}  // namespace exporter::http
