#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "collectors/core/definition.h"
#include "tests/fakes/fake_netlink.h"

namespace fakes {

// A temporary folder, removed with its contents.
class Tree {
 public:
  Tree();
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() { std::filesystem::remove_all(root_); }

  [[nodiscard]] std::string path(const std::string& relative) const { return root_ / relative; }
  void write(const std::string& relative, const std::string& content) const;

 private:
  std::filesystem::path root_;
};

struct Polled {
  std::map<std::string, double> series;  // by name{label=value,...}, without device and port
  std::string problems;                  // of all findings and errors

  void add(const collectors::Snapshot& snapshot);
};

// A host with one device, mlx5_0, on a fake netlink; its files lie under sys/, proc/ and var/.
class FakeHost {
 public:
  FakeHost();

  // Lets time pass, and runs one whole poll, after which every scraper has seen the one before.
  Polled poll(collectors::Collector& collector, collectors::Clock::duration later = std::chrono::seconds{5});
  void add_process(std::uint32_t pid, const std::string& comm, const std::string& cgroup,
                   std::uint64_t start_time = 1);

  Tree tree;
  config::Settings settings;
  collectors::TimePoint now{std::chrono::hours{1}};
  std::function<Datagrams(const Asked&)> answer = [](const Asked& asked) {
    return Datagrams{asked.error(EINVAL)};
  };
  std::string listed_device = device_entry(0, "mlx5_0");  // empty once it is removed
  std::shared_ptr<FakeNetlink> netlink;                   // lists the device, and leaves all else to `answer`
  collectors::Environment environment;
};

}  // namespace fakes
