#include "collectors/sources/verbs/limits.h"

#include <dlfcn.h>
#include <infiniband/verbs.h>

#include <cerrno>
#include <span>

namespace collectors::verbs {

struct Limits::DeviceList {
  // Never unloaded: its providers have registered with it.
  void* library = ::dlopen("libibverbs.so.1", RTLD_NOW);
  std::span<ibv_device*> devices;

  DeviceList() {
    if (library == nullptr || ::dlsym(library, "ibv_get_device_index") == nullptr) return;
    int count = 0;
    ibv_device** list = call<decltype(ibv_get_device_list)>("ibv_get_device_list", &count);
    if (list != nullptr) devices = {list, static_cast<std::size_t>(count)};
  }
  DeviceList(const DeviceList&) = delete;
  DeviceList& operator=(const DeviceList&) = delete;
  ~DeviceList() {
    if (devices.data() != nullptr)
      call<decltype(ibv_free_device_list)>("ibv_free_device_list", devices.data());
  }

  template <class Function, class... Arguments>
  std::invoke_result_t<Function, Arguments...> call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Function*>(::dlsym(library, name))(arguments...);
  }

  [[nodiscard]] ibv_device* find(std::uint32_t index) const {
    for (ibv_device* device : devices) {
      if (call<decltype(ibv_get_device_index)>("ibv_get_device_index", device) == static_cast<int>(index))
        return device;
    }
    return nullptr;
  }
};

Result<Maxima> Limits::query(std::uint32_t device_index) {
  const auto listed = list_with(device_index);
  if (!listed) return tl::unexpected{listed.error()};
  const DeviceList& list = **listed;
  ibv_context* context = list.call<decltype(ibv_open_device)>("ibv_open_device", list.find(device_index));
  if (context == nullptr) return failed("open the device with libibverbs", errno);
  ibv_device_attr limits{};
  const int error = list.call<decltype(ibv_query_device)>("ibv_query_device", context, &limits);
  list.call<decltype(ibv_close_device)>("ibv_close_device", context);
  if (error != 0) return failed("ibv_query_device", error);

  Maxima maxima;
  for (const auto& [kind, maximum] : {std::pair{"pd", limits.max_pd},
                                      {"cq", limits.max_cq},
                                      {"qp", limits.max_qp},
                                      {"mr", limits.max_mr},
                                      {"srq", limits.max_srq}}) {
    if (maximum > 0) maxima.emplace(kind, maximum);
  }
  return maxima;
}

Result<std::shared_ptr<const Limits::DeviceList>> Limits::list_with(std::uint32_t device_index) {
  const std::scoped_lock lock{mutex_};
  const bool is_known = devices_ && devices_->find(device_index) != nullptr;
  // Where no device is usable, as in a container without /dev/infiniband, all devices share one attempt.
  if (!is_known && (Clock::now() >= listed_ + std::chrono::seconds{10} || !devices_->devices.empty())) {
    devices_ = std::make_shared<DeviceList>();
    listed_ = Clock::now();
  }
  if (devices_->library == nullptr) return failed("libibverbs is not installed");
  if (devices_->find(device_index) == nullptr)
    return failed("libibverbs has no provider or no /dev/infiniband for a device");
  return devices_;
}

}  // namespace collectors::verbs
