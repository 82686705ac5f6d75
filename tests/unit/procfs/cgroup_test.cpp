#include "collectors/sources/procfs/cgroup.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "collectors/sources/procfs/container_names.h"

namespace collectors::procfs {
namespace {

constexpr std::string_view kId = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

std::string spelt(std::string_view pattern) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("id", kId), fmt::arg("outer", std::string(64, 'f')),
                     fmt::arg("uid", "2c48913c-b29f-11e7-9350-020968147796"),
                     fmt::arg("u_id", "2c48913c_b29f_11e7_9350_020968147796"));
}

TEST(Cgroup, FindsTheContainerInEverySpelling) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): long paths are split
  for (const char* pattern : {
           "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{u_id}.slice/"
           "cri-containerd-{id}.scope",
           "0::/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod{u_id}.slice/crio-{id}.scope/"
           "container",
           "0::/kubepods.slice/kubepods-pod{u_id}.slice/docker-{id}.scope",
           "4:cpu,cpuacct:/kubepods/burstable/pod{uid}/{id}\n1:name=systemd:/\n0::/",
           "0::/kubepods/pod{uid}/crio-{id}",
           "5:pids:/system.slice/containerd.service/kubepods-burstable-pod{u_id}.slice:cri-containerd:{id}",
           "3:memory:/docker/{outer}/kubepods/burstable/pod{uid}/{id}\n2:rdma:/docker/{outer}",
           "0::/kubepods/pod0123456789abcdef0123456789abcdef/{id}",
           "0::/../crio-{id}.scope",
           "0::/../{id}",
       }) {
    EXPECT_EQ(parse_cgroups(spelt(pattern)).container_id, kId) << pattern;
  }
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

TEST(Cgroup, FindsTheJobInEverySpelling) {
  for (const char* text : {
           "7:freezer:/slurm/uid_1000/job_123/step_0/task_0\n0::/system.slice/slurmd.service",
           "7:freezer:/slurm_n1/uid_1000/job_123",
           "0::/system.slice/slurmstepd.scope/job_123/step_batch/user/task_0",
           "0::/hpc.slice/n1_slurmstepd.scope/job_123/step_extern/user/task_special",
           "0::/../../job_123/step_interactive/user",
       }) {
    EXPECT_EQ(parse_cgroups(text).job, "123") << text;
  }
  const Placement sluid =
      parse_cgroups("0::/../../system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0/user/task_0");
  EXPECT_EQ(sluid.job, "s5K1KKYAYG5D00");
  EXPECT_EQ(sluid.sluid_cgroup, "/system.slice/slurmstepd.scope/s5K1KKYAYG5D00");
}

TEST(Cgroup, SlurmInsideAPodHasBoth) {
  const Placement placement =
      parse_cgroups(spelt("0::/kubepods/pod{uid}/{id}/system.slice/slurmstepd.scope/job_7/step_0"));
  EXPECT_EQ(placement.container_id, kId);
  EXPECT_EQ(placement.job, "7");
}

TEST(Cgroup, LookalikesAreNeither) {
  for (const char* text :
       {"", "0::/user.slice/job_12", "0::/system.slice/slurmstepd.scope/system", "0::/slurm/job_x/step_0"}) {
    EXPECT_EQ(parse_cgroups(text).job + parse_cgroups(text).container_id, "") << text;
  }
}

TEST(ContainerNames, ANameCutByTheKubeletKeepsAPrefixOfTheId) {
  const auto name = parse_container_log_name("train-0_ml-team_side-car-0123456789.log").value();
  EXPECT_EQ(name.pod + '/' + name.pod_namespace + '/' + name.container + '/' + name.id_prefix,
            "train-0/ml-team/side-car/0123456789");
  for (const char* useless : {"a_b_c-01.log", "a_b_c.log", "a_b-0123456789.log", "a_b_c-0123456789"}) {
    EXPECT_FALSE(parse_container_log_name(useless)) << useless;
  }
}

}  // namespace
}  // namespace collectors::procfs
