#include "collectors/host/owners.h"

#include <gtest/gtest.h>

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
