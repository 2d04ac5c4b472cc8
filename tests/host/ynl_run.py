# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs in a guest: ynl_run.py KERNEL_TREE SPEC. Uses every operation, and prints the replies."""

import importlib
import json
import sys

tree, spec = sys.argv[1:]
sys.path.insert(0, f"{tree}/tools/net/ynl")
ynl = importlib.import_module("pyynl.lib")
family = ynl.YnlFamily(spec, f"{tree}/Documentation/netlink/genetlink.yaml")
replies = {}


def send_request(command, **attributes):
    request = {name.replace("_", "-"): value for name, value in attributes.items()}
    replies[command] = family.do(command, request)
    return replies[command]


def wait_for_state(state):
    notification = next(family.poll_ntf(60))
    replies[notification["name"]] = notification["msg"]
    assert notification["msg"] == {"state": state}, notification


send_request("info-get")
send_request("query-start", algorithm="hmac(sha256)", operation="tag", key=b"Jefe",
             input=b"what do ya want for nothing?")  # fmt: skip
wait_for_state("done")
query = send_request("result-get")

send_request("stress-start", algorithm=query["driver"], reference=query["driver"], key_size=32,
             api="ahash", seed=1)  # fmt: skip
wait_for_state("done")
stress = send_request("result-get")

cell = {"algorithm": query["driver"], "operation": "tag",
        "key_size": 32, "size": [2048], "sessions": 2}  # fmt: skip
send_request("run-start", **cell, duration_ns=3600 * 10**9)
send_request("job-stop")
wait_for_state("done")
stopped = send_request("result-get")

send_request("run-start", **cell, duration_ns=60 * 10**9, op_limit=1000, hold=True)
wait_for_state("ready")
send_request("run-go")
wait_for_state("done")
send_request("result-get")
for dump in ("session-get", "latency-get", "probe-get"):
    replies[dump] = family.dump(dump, {})

print(json.dumps(replies | {"tag": query["output"].hex(), "stopped": stopped, "stress": stress}))
