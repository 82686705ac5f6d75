// SPDX-License-Identifier: GPL-2.0
// Gives soft-RoCE devices the per-QP and optional counters that only vendor drivers have, so that the
// kernel's own nldev code can be exercised. The parameter `driver` says what the next new device will be.
//
// Commands written to /proc/lab_counters, where SET is a set's id, or 0 for the port itself:
//   DEVICE add SET COUNTER AMOUNT     DEVICE flow SET COUNTER PER_SECOND     DEVICE max_sets COUNT
//   DEVICE fail QUERY 0|1             DEVICE delay QUERY MILLISECONDS        (-1 hangs until it is changed)
//   DEVICE max_srq NUMBER
// Reading it gives "DEVICE queries QUERY COUNT" and "DEVICE set SET THREAD QP_TYPE" lines.
// A QUERY is port, set, qp, link or context; each stands for a firmware command on real hardware.
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_counter.h>

#include "names.h"

enum { PLAIN, WITH_SETS, LIKE_MLX5 };
static int driver = WITH_SETS;
module_param(driver, int, 0644);
MODULE_PARM_DESC(driver, "0: plain rxe; 1: with sets and optional counters; 2: with mlx5's counters too");

enum { MAX_COUNTERS = 64, MAX_SET_ID = 255 };  // mlx5's ids have 8 bits
enum query { PORT, SET, QP, LINK, CONTEXT, QUERIES };
static const char* const query_names[] = {"port", "set", "qp", "link", "context"};

struct lab_set {
  bool used;
  pid_t thread;
  int qp_type;
  struct {
    u64 base, per_second;
  } values[MAX_COUNTERS];
};

struct lab_device {
  struct list_head node;
  struct ib_device* ib;
  struct rdma_stat_desc descs[MAX_COUNTERS];
  int native_count, count, max_sets;
  struct {
    atomic64_t count;
    int fails, delay_ms;
  } queries[QUERIES];
  struct lab_set sets[MAX_SET_ID + 1];
};

static struct ib_device_ops native;
static LIST_HEAD(devices);
static DEFINE_MUTEX(lock);  // guards the list and all sets

static struct lab_device* find(struct ib_device* ib) {
  struct lab_device* lab;
  guard(mutex)(&lock);
  list_for_each_entry(lab, &devices, node) {
    if (lab->ib == ib) return lab;
  }
  return NULL;
}

static int ask_firmware(struct ib_device* ib, enum query query) {
  struct lab_device* lab = find(ib);
  if (!lab) return 0;  // still registering
  atomic64_inc(&lab->queries[query].count);
  while (READ_ONCE(lab->queries[query].delay_ms) < 0) msleep(20);
  int delay_ms = READ_ONCE(lab->queries[query].delay_ms);
  if (delay_ms > 0) msleep(delay_ms);
  return READ_ONCE(lab->queries[query].fails) ? -EIO : 0;
}

static u64 flowed(u64 per_second) { return mul_u64_u64_div_u64(per_second, ktime_get_ns(), NSEC_PER_SEC); }

static u64 value_of(struct lab_device* lab, int id, int index) {
  const struct lab_name* name = lab->descs[index].priv;
  guard(mutex)(&lock);
  u64 value = lab->sets[id].values[index].base + flowed(lab->sets[id].values[index].per_second);
  return name && name->bits == 32 ? (u32)value : value;
}

static struct lab_device* adopt(struct ib_device* ib, u32 port) {
  struct rdma_hw_stats* stats = native.alloc_hw_port_stats(ib, port);
  struct lab_device* lab = kvzalloc(sizeof(*lab), GFP_KERNEL);
  if (!stats || !lab) panic("lab_counters: out of memory");
  lab->ib = ib;
  lab->max_sets = MAX_SET_ID;
  lab->count = lab->native_count = stats->num_counters;
  memcpy(lab->descs, stats->descs, lab->count * sizeof(*lab->descs));
  rdma_free_hw_stats_struct(stats);
  for (const struct lab_name* name = names; name < names + ARRAY_SIZE(names); name++) {
    if (name->mlx5_only && driver != LIKE_MLX5) continue;
    lab->descs[lab->count++] = (struct rdma_stat_desc){name->name, name->flags, name};
  }
  guard(mutex)(&lock);
  list_add_tail(&lab->node, &devices);
  return lab;
}

static void forget(struct ib_device* ib) {
  struct lab_device* lab = find(ib);
  if (lab) {
    scoped_guard(mutex, &lock) list_del(&lab->node);
    kvfree(lab);
  }
  native.dealloc_driver(ib);
}

// A port's table and its sets' have the same length: the kernel adds them index by index.
static struct rdma_hw_stats* new_stats(struct ib_device* ib, u32 port) {
  struct lab_device* lab = find(ib) ?: adopt(ib, port);
  struct rdma_hw_stats* stats =
      rdma_alloc_hw_stats_struct(lab->descs, lab->count, RDMA_HW_STATS_DEFAULT_LIFESPAN);
  for (int i = 0; stats && i < lab->count; i++) {
    if (lab->descs[i].flags & IB_STAT_FLAG_OPTIONAL) set_bit(i, stats->is_disabled);
  }
  return stats;
}

static struct rdma_hw_stats* new_set_stats(struct rdma_counter* set) {
  return new_stats(set->device, set->port);
}

static int read_port(struct ib_device* ib, struct rdma_hw_stats* stats, u32 port, int index) {
  struct lab_device* lab = find(ib);
  int status = ask_firmware(ib, PORT) ?: native.get_hw_stats(ib, stats, port, index);
  if (status < 0) return status;
  for (int i = 0; i < lab->count; i++) {
    stats->value[i] = (i < lab->native_count ? stats->value[i] : 0) + value_of(lab, 0, i);
  }
  return lab->count;
}

static int read_set(struct rdma_counter* set) {
  struct lab_device* lab = find(set->device);
  int status = ask_firmware(set->device, SET);
  for (int i = 0; status == 0 && i < lab->count; i++) set->stats->value[i] = value_of(lab, set->id, i);
  return status;
}

static int read_qp(struct ib_qp* qp, struct ib_qp_attr* attr, int mask, struct ib_qp_init_attr* init) {
  return ask_firmware(qp->device, QP) ?: native.query_qp(qp, attr, mask, init);
}

static int read_link(struct ib_device* ib, u32 port, struct ib_port_attr* attr) {
  return ask_firmware(ib, LINK) ?: native.query_port(ib, port, attr);
}

static int open_context(struct ib_ucontext* context, struct ib_udata* data) {
  return ask_firmware(context->device, CONTEXT) ?: native.alloc_ucontext(context, data);
}

// As on mlx5, an optional counter starts from 0 each time that it is enabled.
static int switch_optional(struct ib_device* ib, u32 port, unsigned int index, bool enable) {
  struct lab_device* lab = find(ib);
  guard(mutex)(&lock);
  memset(&lab->sets[0].values[index], 0, sizeof(lab->sets[0].values[index]));
  return 0;
}

// The driver names a set. The lowest free id is taken, so ids are reused at once.
static int bind_qp(struct rdma_counter* set, struct ib_qp* qp) {
  struct lab_device* lab = find(set->device);
  guard(mutex)(&lock);
  for (int id = 1; !set->id; id++) {
    if (id > lab->max_sets) return -ENOMEM;
    if (lab->sets[id].used) continue;
    memset(&lab->sets[id], 0, sizeof(lab->sets[id]));
    lab->sets[id].used = true;
    lab->sets[id].thread = task_pid_nr(current);
    lab->sets[id].qp_type = qp->qp_type;
    set->id = id;
  }
  qp->counter = set;
  return 0;
}

static int unbind_qp(struct ib_qp* qp) {
  qp->counter = NULL;
  return 0;
}

static int release_set(struct rdma_counter* set) {
  struct lab_device* lab = find(set->device);
  guard(mutex)(&lock);
  lab->sets[set->id].used = false;
  return 0;
}

static void allow_move(struct ib_ucontext* context) {}  // without it a device cannot change namespace

static int on_register(struct kprobe* probe, struct pt_regs* regs) {
  struct ib_device_ops* ops = &((struct ib_device*)regs_get_kernel_argument(regs, 0))->ops;
  if (ops->driver_id != RDMA_DRIVER_RXE || driver == PLAIN) return 0;
  native = *ops;
  ops->alloc_hw_port_stats = new_stats;
  ops->get_hw_stats = read_port;
  ops->modify_hw_stat = switch_optional;
  ops->counter_alloc_stats = new_set_stats;
  ops->counter_update_stats = read_set;
  ops->counter_bind_qp = bind_qp;
  ops->counter_unbind_qp = unbind_qp;
  ops->counter_dealloc = release_set;
  ops->query_qp = read_qp;
  ops->query_port = read_link;
  ops->alloc_ucontext = open_context;
  ops->disassociate_ucontext = allow_move;
  ops->dealloc_driver = forget;
  return 0;
}

static int change_value(struct lab_device* lab, const char* command) {
  char verb[8], counter[48];
  unsigned int id;
  s64 amount;
  if (sscanf(command, "%7s %u %47s %lld", verb, &id, counter, &amount) != 4) return -EINVAL;
  if (id > MAX_SET_ID || (id && !lab->sets[id].used)) return -ENOENT;
  for (int i = 0; i < lab->count; i++) {
    typeof(lab->sets[0].values[0])* value = &lab->sets[id].values[i];
    if (strcmp(lab->descs[i].name, counter)) continue;
    if (!strcmp(verb, "add")) {
      value->base += amount;
    } else if (!strcmp(verb, "flow")) {
      value->base += flowed(value->per_second) - flowed(amount);
      value->per_second = amount;
    } else {
      return -EINVAL;
    }
    return 0;
  }
  return -ENOENT;
}

static int obey(struct lab_device* lab, const char* command) {
  char name[8];
  int number;
  if (sscanf(command, "max_sets %d", &number) == 1) {
    lab->max_sets = clamp(number, 0, MAX_SET_ID);
    return 0;
  }
  if (sscanf(command, "max_srq %d", &number) == 1) {
    lab->ib->attrs.max_srq = number;
    return 0;
  }
  bool fail = sscanf(command, "fail %7s %d", name, &number) == 2;
  if (!fail && sscanf(command, "delay %7s %d", name, &number) != 2) return change_value(lab, command);
  int query = match_string(query_names, QUERIES, name);
  if (query < 0) return query;
  WRITE_ONCE(*(fail ? &lab->queries[query].fails : &lab->queries[query].delay_ms), number);
  return 0;
}

static ssize_t write_command(struct file* file, const char __user* text, size_t size, loff_t* offset) {
  char line[160] = "", *command = line;
  struct lab_device* lab;
  if (size >= sizeof(line) || copy_from_user(line, text, size)) return -EINVAL;
  const char* device = strsep(&command, " ");
  guard(mutex)(&lock);
  list_for_each_entry(lab, &devices, node) {
    if (command && !strcmp(dev_name(&lab->ib->dev), device)) return obey(lab, command) ?: size;
  }
  return -ENODEV;
}

static int show_state(struct seq_file* out, void* unused) {
  struct lab_device* lab;
  guard(mutex)(&lock);
  list_for_each_entry(lab, &devices, node) {
    const char* device = dev_name(&lab->ib->dev);
    for (int i = 0; i < QUERIES; i++) {
      seq_printf(out, "%s queries %s %lld\n", device, query_names[i], atomic64_read(&lab->queries[i].count));
    }
    for (int id = 1; id <= MAX_SET_ID; id++) {
      const struct lab_set* set = &lab->sets[id];
      if (set->used) seq_printf(out, "%s set %d %d %d\n", device, id, set->thread, set->qp_type);
    }
  }
  return 0;
}

static int open_state(struct inode* inode, struct file* file) { return single_open(file, show_state, NULL); }

static const struct proc_ops control = {.proc_open = open_state,
                                        .proc_read = seq_read,
                                        .proc_lseek = seq_lseek,
                                        .proc_write = write_command,
                                        .proc_release = single_release};

// The probe fills rxe's table of operations just before the core reads it.
static struct kprobe probe = {.symbol_name = "ib_register_device", .pre_handler = on_register};

static int __init start(void) {
  return proc_create("lab_counters", 0600, NULL, &control) ? register_kprobe(&probe) : -ENOMEM;
}

module_init(start);  // no exit: devices keep pointers into this module
MODULE_DESCRIPTION("Per-QP and optional counters on soft-RoCE, for tests");
MODULE_LICENSE("GPL");
