"""Runs in the guest and does what harness.guest asks, so that many tests share one boot.

Each line of input is a JSON list [function, argument...], and is answered by a line of JSON.
"""

import json
import os
import resource
import subprocess
import sys
import time

children = {}


def run(command, timeout):
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    return result.returncode, os.fsdecode(result.stdout), os.fsdecode(result.stderr)


def spawn(command, log, env):
    with open(log, "ab") as output:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 env={**os.environ, **env}, start_new_session=True)
    children[child.pid] = child
    return child.pid


def poll(pid):
    return children[pid].poll()


def send_signal(pid, number):
    if poll(pid) is None:
        os.killpg(pid, number)


def cpu_seconds(pid):
    """Of a running process; for 0, of all the commands that have ended."""
    if pid == 0:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid(3) names the clock


def read(path):
    with open(path, "rb") as file:
        return os.fsdecode(file.read())


def write(path, text):
    with open(path, "wb", buffering=0) as file:
        file.write(os.fsencode(text))


FUNCTIONS = {function.__name__: function for function in (
    run, spawn, poll, send_signal, cpu_seconds, read, write, os.listdir, os.makedirs)}

for line in sys.stdin:
    name, *arguments = json.loads(line)
    try:
        reply = {"result": FUNCTIONS[name](*arguments)}
    except (OSError, subprocess.TimeoutExpired) as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), flush=True)
