"""Makes the C allocator give large blocks back to the system."""

import ctypes
import platform

# From glibc's malloc.h.
M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3


def return_large_blocks() -> None:
    """Once glibc has freed one large block, it puts later ones on its heap, where growing buffers leave holes.

    Under many uploads, the holes can be a quarter of a replica's memory. Setting the threshold keeps it from moving.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 512 * 1024)
        libc.mallopt(M_TRIM_THRESHOLD, 8 * 1024 * 1024)
