#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <vector>

#include "config/text_file.h"

namespace exporter::http {

using Certificates = std::vector<std::shared_ptr<X509>>;

// At least one, in the order of the text. Other blocks, such as a key, are skipped.
[[nodiscard]] config::Parsed<Certificates> parse_certificates(const std::string& pem);
[[nodiscard]] config::Parsed<std::shared_ptr<EVP_PKEY>> parse_private_key(const std::string& pem);

// Why OpenSSL's last call on this thread failed. Clears its list of errors.
[[nodiscard]] std::string take_openssl_error();

}  // namespace exporter::http
