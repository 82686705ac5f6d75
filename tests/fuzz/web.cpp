#include "exporter/http/basic_auth.h"
#include "exporter/http/listen_address.h"
#include "exporter/http/tls_config.h"
#include "tests/fuzz/fuzz.h"

using namespace exporter::http;

void fuzz(std::string_view input) {
  BasicAuth nobody{{{"prometheus", "no hash"}}};
  require(nobody.check(input) == BasicAuth::Verdict::kRefused);
  (void)check_password_hash(input);

  // It becomes part of CivetWeb's list of ports.
  if (const auto address = parse_listen_address(input)) require(address->host.find(',') == std::string::npos);

  const FileReader every_file_is_the_input = [&](const std::string&) { return std::string{input}; };
  const auto read = config::read_yaml("file", std::string{input}, [&](const config::Value& section) {
    (void)read_tls_config(section, every_file_is_the_input);
  });
  require(read || read.error().starts_with("file:"));
}
