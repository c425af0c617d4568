from pathlib import Path

import psutil

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def main_memory() -> int:
    """In bytes. A container may have less than its machine."""
    limits = [path.read_text().strip() for path in map(Path, CONTAINER_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdecimal, limits))])
