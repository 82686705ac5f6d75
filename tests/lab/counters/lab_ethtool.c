// SPDX-License-Identifier: GPL-2.0
// Gives any network interface the ethtool statistics that a test names, behind the kernel's own ioctl.
//
// Commands written to /proc/lab_ethtool, for an interface of the writer's namespace. A statistic comes to be,
// at 0, when it is first named; its NAME is the rest of the line.
//   NETDEV add AMOUNT NAME      NETDEV flow PER_SECOND NAME      NETDEV drop 0 NAME
#include <linux/delay.h>
#include <linux/ethtool.h>
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/nsproxy.h>
#include <linux/proc_fs.h>
#include <linux/rtnetlink.h>

static bool hang;
module_param(hang, bool, 0644);
MODULE_PARM_DESC(hang, "Reads of the values wait, with the rtnl lock held as in any driver");

static unsigned long reads;
module_param(reads, ulong, 0444);
MODULE_PARM_DESC(reads, "How often values have been read");

struct statistic {
  struct list_head node;
  struct net_device* netdev;
  char name[ETH_GSTRING_LEN];
  u64 base, per_second;
};

// Guarded by the rtnl lock. By interface, so that a read costs no more when there are many.
enum { LIST_BITS = 12 };
static struct list_head lists[1 << LIST_BITS];

static struct list_head* list_of(struct net_device* netdev) { return &lists[hash_ptr(netdev, LIST_BITS)]; }

static u64 flowed(u64 per_second) { return mul_u64_u64_div_u64(per_second, ktime_get_ns(), NSEC_PER_SEC); }

static int count_names(struct net_device* netdev, int set) {
  struct statistic* statistic;
  int count = 0;
  list_for_each_entry(statistic, list_of(netdev), node) count += statistic->netdev == netdev;
  return set == ETH_SS_STATS ? count : -EOPNOTSUPP;
}

static void read_names(struct net_device* netdev, u32 set, u8* names) {
  struct statistic* statistic;
  list_for_each_entry(statistic, list_of(netdev), node) {
    if (statistic->netdev == netdev) ethtool_puts(&names, statistic->name);
  }
}

static void read_values(struct net_device* netdev, struct ethtool_stats* request, u64* values) {
  struct statistic* statistic;
  reads++;
  while (READ_ONCE(hang)) msleep(20);
  list_for_each_entry(statistic, list_of(netdev), node) {
    if (statistic->netdev == netdev) *values++ = statistic->base + flowed(statistic->per_second);
  }
}

static const struct ethtool_ops operations = {
    .get_sset_count = count_names, .get_strings = read_names, .get_ethtool_stats = read_values};

static void drop(struct statistic* statistic) {
  list_del(&statistic->node);
  kfree(statistic);
}

static struct statistic* find_or_add(struct net_device* netdev, const char* name) {
  struct statistic *statistic, *next;
  list_for_each_entry_safe(statistic, next, list_of(netdev), node) {
    if (statistic->netdev != netdev) continue;
    if (netdev->ethtool_ops != &operations) {
      drop(statistic);  // of an earlier interface at this address
    } else if (!strcmp(statistic->name, name)) {
      return statistic;
    }
  }
  statistic = kzalloc(sizeof(*statistic), GFP_KERNEL | __GFP_NOFAIL);
  statistic->netdev = netdev;
  strscpy(statistic->name, name);
  list_add_tail(&statistic->node, list_of(netdev));
  netdev->ethtool_ops = &operations;
  return statistic;
}

static int obey(char* command) {
  const char *interface = strsep(&command, " "), *verb = strsep(&command, " "),
             *number = strsep(&command, " ");
  struct net_device* netdev = __dev_get_by_name(current->nsproxy->net_ns, interface);
  s64 amount;
  if (!netdev) return -ENODEV;
  if (!command || kstrtos64(number, 10, &amount)) return -EINVAL;
  struct statistic* statistic = find_or_add(netdev, command);
  if (!strcmp(verb, "add")) {
    statistic->base += amount;
  } else if (!strcmp(verb, "flow")) {
    statistic->base += flowed(statistic->per_second) - flowed(amount);
    statistic->per_second = amount;
  } else {
    drop(statistic);
  }
  return 0;
}

static ssize_t write_command(struct file* file, const char __user* text, size_t size, loff_t* offset) {
  char line[96] = "";
  if (size >= sizeof(line) || copy_from_user(line, text, size)) return -EINVAL;
  rtnl_lock();
  int status = obey(line);
  rtnl_unlock();
  return status ?: size;
}

static const struct proc_ops control = {.proc_write = write_command, .proc_lseek = noop_llseek};

static int __init start(void) {
  for (int i = 0; i < ARRAY_SIZE(lists); i++) INIT_LIST_HEAD(&lists[i]);
  return proc_create("lab_ethtool", 0200, NULL, &control) ? 0 : -ENOMEM;
}

module_init(start);  // no exit: interfaces keep pointers into this module
MODULE_DESCRIPTION("Ethtool statistics on any interface, for tests");
MODULE_LICENSE("GPL");
