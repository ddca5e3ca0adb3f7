"""Zstandard, which joined the standard library in Python 3.14."""

import sys
import threading

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compress", "decompress", "zstd"]

_local = threading.local()


def compress(data: bytes) -> bytes:
    # Making a compressor costs more than compressing a record.
    if not hasattr(_local, "compressor"):
        _local.compressor = zstd.ZstdCompressor(level=1)
    compressor: zstd.ZstdCompressor = _local.compressor
    return compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)
