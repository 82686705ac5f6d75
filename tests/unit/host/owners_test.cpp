#include "collectors/host/owners.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <future>

#include "collectors/core/unique_fd.h"
#include "collectors/sources/sysfs/files.h"
#include "tests/fakes/fake_host.h"

namespace collectors::host {
namespace {

struct OwnersTest : testing::Test, fakes::FakeHost {
  Identified of(std::uint32_t thread) {
    now += std::chrono::seconds{1};
    return environment.owners->of_thread(thread, {settings, now}).value();
  }
};

TEST_F(OwnersTest, AProcessKeepsItsFirstNameButAReusedPidDoesNot) {
  add_process(7, "a) R (b", "/");
  EXPECT_EQ(of(7).owner.comm, "a) R (b");
  add_process(7, "renamed", "/");
  EXPECT_EQ(of(7).owner.comm, "a) R (b");
  add_process(7, "another", "/", 2);
  EXPECT_EQ(of(7).owner.comm, "another");
}

TEST_F(OwnersTest, AStatThatIsCutOrNonsenseGivesTheTrueProcessOrNone) {
  add_process(7, "job", "/", 12345);
  const std::string whole = sysfs::read_text(tree.path("proc/7/stat")).value();
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    tree.write("proc/7/stat", whole.substr(0, size));
    const auto found = environment.owners->of_thread(7, {settings, now});
    EXPECT_TRUE(found ? found->start_time == 12345 : size < whole.size()) << size;
  }
  tree.write("proc/7/stat", ") 7 (" + std::string(99, ' '));
  EXPECT_FALSE(environment.owners->of_thread(7, {settings, now}));
}

TEST_F(OwnersTest, AProcessWhoseStatHangsHoldsUpNoOther) {
  add_process(7, "in-exec", "/");
  of(7);
  const std::string stat = tree.path("proc/7/stat");
  std::filesystem::remove(stat);
  ASSERT_EQ(::mkfifo(stat.c_str(), 0600), 0);
  constexpr std::uint32_t kEnoughForASweep = 300;
  for (std::uint32_t pid = 8; pid < kEnoughForASweep; ++pid) add_process(pid, "job", "/");
  auto others = std::async(std::launch::async, [&] {
    for (std::uint32_t pid = 8; pid < kEnoughForASweep; ++pid) of(pid);
  });
  EXPECT_EQ(others.wait_for(std::chrono::seconds{60}), std::future_status::ready);
  const UniqueFd release{::open(stat.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
}

TEST_F(OwnersTest, APodWhoseLogAppearsLateIsNamedThen) {
  const std::string id(64, 'a');
  add_process(7, "python", "/kubepods/pod1/" + id);
  EXPECT_FALSE(of(7).is_final);
  EXPECT_EQ(environment.owners->pod_lookup_errors(), 1);
  tree.write("var/log/containers/train_ml_main-" + id + ".log", "");
  EXPECT_EQ(of(7).owner, (Owner{"python", "ml", "train", "main"}));
}

TEST_F(OwnersTest, ASluidBecomesTheJobIdWhereSlurmstepdShowsIt) {
  const std::string job = "/system.slice/slurmstepd.scope/s5K1KKYAYG5D00";
  add_process(7, "mpi", job + "/step_0/user/task_0");
  EXPECT_EQ(of(7).owner.job, "s5K1KKYAYG5D00");
  tree.write("sys/fs/cgroup" + job + "/step_0/slurm/cgroup.procs", "6\n");
  tree.write("proc/6/cmdline", "slurmstepd: [3385.0]");
  EXPECT_EQ(of(7).owner.job, "3385");
}

}  // namespace
}  // namespace collectors::host
