#include "collectors/sources/sysfs/port_values.h"
#include "exporter/text/escape.h"
#include "tests/fuzz/fuzz.h"

void fuzz(std::string_view input) {
  (void)collectors::sysfs::parse_state(input);
  (void)collectors::sysfs::parse_rate(input);
  // Any of these files can also become a label.
  const std::string text = exporter::printable(input);
  require(exporter::printable(text) == text && text.find('\n') == std::string::npos);
}
