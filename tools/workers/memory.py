"""How much memory the workers may hold together, and how much they do hold."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil

BOUND_VARIABLE = "GLASSLOOP_WORKER_MEGABYTES"
SHARE_OF_MEMORY = 0.5
# A container's other processes need memory too. Past this share of its limit, the workers give way to them.
CONTAINER_FULL = 0.92
CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


@dataclass(frozen=True)
class Container:
    """A Linux control group with a limit on memory. psutil sees only the whole machine."""

    folder: Path
    limit: int

    def bytes_in_use(self) -> int:
        """Cached files do not count, since the kernel can drop them."""
        try:
            lines = (self.folder / "memory.stat").read_text().splitlines()
        except OSError:
            return 0
        usage = dict(line.split() for line in lines)
        return int(usage.get("anon") or usage.get("total_rss") or 0)  # its names in cgroup v2 and v1


@dataclass(frozen=True)
class MemoryBound:
    max_bytes: int
    container: Container | None = None

    def measure(self, pids: Collection[int]) -> tuple[dict[int, int], int]:
        """The bytes that each process holds, and how many must be freed. That is negative if none."""
        sizes = {pid: resident_bytes(pid) for pid in pids}
        if self._excess(sizes) > 0 and sys.platform == "linux":
            # Forked workers share pages, which the quick measure counts once for each of them.
            sizes = {pid: proportional_bytes(pid) for pid in pids}
        return sizes, self._excess(sizes)

    def _excess(self, sizes: dict[int, int]) -> int:
        excess = sum(sizes.values()) - self.max_bytes
        if self.container:
            return max(excess, self.container.bytes_in_use() - int(self.container.limit * CONTAINER_FULL))
        return excess


def find_memory_bound() -> MemoryBound:
    """Half of the machine's or the container's memory, unless the user has set another bound."""
    container = find_container()
    if setting := os.environ.get(BOUND_VARIABLE, "").strip():
        if not setting.isdecimal() or int(setting) == 0:
            raise ValueError(f"{BOUND_VARIABLE} is wrong. Set it to a whole number, such as 2000.")
        return MemoryBound(int(setting) * 10**6, container)
    total = container.limit if container else psutil.virtual_memory().total
    return MemoryBound(int(total * SHARE_OF_MEMORY), container)


def find_container() -> Container | None:
    """The group with the lowest limit, of this process's own and those above it."""
    try:
        lines = OWN_CGROUPS.read_text().splitlines()
    except OSError:  # this is not Linux
        return None
    containers = []
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers:  # cgroup v2
            root, limit_name = CGROUP_ROOT, "memory.max"
        elif "memory" in controllers.split(","):
            root, limit_name = CGROUP_ROOT / "memory", "memory.limit_in_bytes"
        else:
            continue
        group = PurePosixPath(path.lstrip("/"))
        for folder in [root / each for each in (group, *group.parents)]:
            with suppress(OSError, ValueError):  # with no limit, the file is missing or says "max"
                containers.append(Container(folder, int((folder / limit_name).read_text())))
    limited = [each for each in containers if each.limit < psutil.virtual_memory().total]
    return min(limited, key=lambda each: each.limit, default=None)


def resident_bytes(pid: int) -> int:
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:  # it has ended
        return 0


def proportional_bytes(pid: int) -> int:
    """As `resident_bytes`, with each shared page divided among the processes that share it."""
    try:
        return int(psutil.Process(pid).memory_full_info().pss)
    except (psutil.Error, AttributeError):  # it has ended, or the kernel does not say
        return resident_bytes(pid)
