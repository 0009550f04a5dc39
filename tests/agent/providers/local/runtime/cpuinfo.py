"""A stand-in for py-cpuinfo, so that a test can choose the flags of the worker's processor."""

import os


def get_cpu_info():
    return {"flags": os.environ.get("FAKE_CPU_FLAGS", "").split()}
