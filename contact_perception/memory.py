"""When glibc's allocator hands freed memory back to the system."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3


def reuse_frame_memory() -> None:
    """Otherwise a 4K frame's page faults take longer than decoding it. It holds for the whole
    process, so only our own programs call it."""
    if _GLIBC:
        _GLIBC.mallopt(_M_TOP_PAD, 64 << 20)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def give_memory_back() -> None:
    """After dropping a model's weights."""
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
