#pragma once

#include <optional>
#include <string>

#include "collectors/core/backoff.h"
#include "collectors/core/collector.h"
#include "collectors/links/setting.h"

namespace collectors::links {

// Brings one setting into force, over as many polls as it takes. After that it only watches: whoever changes
// the setting later has a reason, and a reload starts a new attempt.
class Attempt {
 public:
  // Whether the setting is in force, as read back. If not, `out` is told why.
  bool pursue(Setting& setting, const std::string& link, const Poll& poll, Snapshot& out);

 private:
  [[nodiscard]] Finding explain(std::string_view setting, const std::string& link) const;

  bool has_been_in_force_ = false;
  Backoff backoff_{Backoff::kSoon};
  std::optional<Error> refusal_;
};

}  // namespace collectors::links
