// hold_qps [OPTION...] DEVICE: makes RDMA objects, prints "ready" and holds them until it is killed.
// Each SIGUSR1 makes as many again, as a leak would, and prints "ready" once more.
//   -q COUNT   queue pairs, brought to INIT (1)      -t rc|uc|ud   their type (rc)
//   -m COUNT   memory regions of one page (0)        -c NAME       the process's name
//   -j COUNT   threads named "worker", which each make that many; without it the main thread does
//   -x         those threads exit, and leave their objects behind
#define _GNU_SOURCE
#include <err.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { kPage = 4096 };

struct job {
  int qps, mrs, threads;
  bool threads_exit;
  enum ibv_qp_type type;
  struct ibv_pd* pd;
  struct ibv_cq* cq;
  sem_t made;
};

static struct ibv_context* open_device(const char* name) {
  for (struct ibv_device** device = ibv_get_device_list(NULL); device && *device; device++) {
    if (strcmp(ibv_get_device_name(*device), name) == 0) return ibv_open_device(*device);
  }
  return NULL;
}

static void make_objects(const struct job* job) {
  struct ibv_qp_init_attr shape = {
      .send_cq = job->cq, .recv_cq = job->cq, .cap = {1, 1, 1, 1, 0}, .qp_type = job->type};
  struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT, .port_num = 1};
  const int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
                   (job->type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
  for (int i = 0; i < job->qps; i++) {
    struct ibv_qp* qp = ibv_create_qp(job->pd, &shape);
    if (!qp || ibv_modify_qp(qp, &init, mask)) err(1, "queue pair");
  }
  for (int i = 0; i < job->mrs; i++) {
    if (!ibv_reg_mr(job->pd, aligned_alloc(kPage, kPage), kPage, IBV_ACCESS_LOCAL_WRITE)) err(1, "region");
  }
}

static void* work(void* argument) {
  struct job* job = argument;
  prctl(PR_SET_NAME, "worker");
  make_objects(job);
  sem_post(&job->made);
  while (!job->threads_exit) pause();
  return NULL;
}

static void make_batch(struct job* job) {
  if (job->threads == 0) make_objects(job);
  for (int i = 0; i < job->threads; i++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, job)) errx(1, "cannot start a thread");
    sem_wait(&job->made);
    if (job->threads_exit) pthread_join(thread, NULL);
  }
  puts("ready");
  fflush(stdout);
}

static enum ibv_qp_type parse_type(const char* name) {
  if (strcmp(name, "rc") == 0) return IBV_QPT_RC;
  if (strcmp(name, "uc") == 0) return IBV_QPT_UC;
  if (strcmp(name, "ud") == 0) return IBV_QPT_UD;
  errx(2, "unknown type %s", name);
}

int main(int argc, char** argv) {
  struct job job = {.qps = 1, .type = IBV_QPT_RC};
  for (int option; (option = getopt(argc, argv, "q:t:m:c:j:x")) != -1;) {
    if (option == 'q') job.qps = atoi(optarg);
    if (option == 't') job.type = parse_type(optarg);
    if (option == 'm') job.mrs = atoi(optarg);
    if (option == 'c') prctl(PR_SET_NAME, optarg);
    if (option == 'j') job.threads = atoi(optarg);
    if (option == 'x') job.threads_exit = true;
    if (option == '?') return 2;
  }
  if (optind != argc - 1) errx(2, "usage: hold_qps [OPTION...] DEVICE");

  struct ibv_context* context = open_device(argv[optind]);
  if (!context) err(1, "%s", argv[optind]);
  job.pd = ibv_alloc_pd(context);
  job.cq = ibv_create_cq(context, 1, NULL, NULL, 0);
  if (!job.pd || !job.cq) err(1, "protection domain or completion queue");
  sem_init(&job.made, 0, 0);

  sigset_t more;
  sigemptyset(&more);
  sigaddset(&more, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &more, NULL);
  int received;
  do {
    make_batch(&job);
  } while (sigwait(&more, &received) == 0);
}
