#pragma once

#include <string_view>

// Tells systemd how a Type=notify service is doing, as sd_notify(3) describes. Without systemd, does nothing.
namespace exporter::systemd {

void notify_ready(std::string_view status);
void notify_reloading();
void notify_stopping();

}  // namespace exporter::systemd
