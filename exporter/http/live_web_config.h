#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "exporter/http/web_config.h"
#include "exporter/log/log.h"

namespace exporter::http {

// The web configuration in force. It follows its files, and keeps the last good state while they are bad.
class LiveWebConfig {
 public:
  // `first` must have succeeded. `on_change` is told whether a change of the files was applied.
  LiveWebConfig(WebConfigReading first, const Log& log, std::function<void(bool)> on_change);

  [[nodiscard]] std::shared_ptr<const WebConfig> current();
  // At the operator's word, which a change that drops a protection needs.
  [[nodiscard]] config::Parsed<void> reload();

 private:
  [[nodiscard]] config::Parsed<void> read_again(bool may_drop_protection);

  const Log& log_;
  std::function<void(bool)> on_change_;
  std::mutex mutex_;
  WebConfigReading last_reading_;
  std::shared_ptr<const WebConfig> in_force_;
};

}  // namespace exporter::http
