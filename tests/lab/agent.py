"""Runs in the guest and does what harness.guest asks, so that many tests share one boot.

Each line of input is a JSON list [function, argument...], and is answered by a line of JSON.
"""

import json
import os
import subprocess
import sys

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


def read(path):
    with open(path, "rb") as file:
        return os.fsdecode(file.read())


def write(path, text):
    with open(path, "wb", buffering=0) as file:
        file.write(os.fsencode(text))


FUNCTIONS = {function.__name__: function
             for function in (run, spawn, poll, send_signal, read, write, os.listdir, os.makedirs)}

for line in sys.stdin:
    name, *arguments = json.loads(line)
    try:
        reply = {"result": FUNCTIONS[name](*arguments)}
    except (OSError, subprocess.TimeoutExpired) as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), flush=True)
