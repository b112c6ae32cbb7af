"""Frames kept on disk between passes, so that memory does not grow with the file."""

import io
import os
from collections.abc import Iterator
from tempfile import gettempdir
from typing import IO

import polars as pl

from netroas.support.errors import FileRefusedError

_IN_MEMORY_BYTES = 48 * 2**20


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._held: list[pl.DataFrame] = []
        self._held_bytes = 0.0
        self._places: list[tuple[int, int]] = []

    def add(self, frame: pl.DataFrame) -> None:
        if self._held_bytes < _IN_MEMORY_BYTES:
            self._held.append(frame)
            self._held_bytes += frame.estimated_size() + 64 * len(frame)
            return
        packed = frame.write_ipc_stream(None, compression="lz4").getbuffer()
        self._places.append((self._file.seek(0, io.SEEK_END), len(packed)))
        try:
            self._file.write(packed)
            # Or the system writes it all out at once, while webhooks wait for the same disk.
            os.fsync(self._file.fileno())
        except OSError as error:
            raise FileRefusedError(
                "A working copy cannot be written in {folder} ({detail}). "
                "Make room there, or set TMPDIR to another folder.",
                folder=gettempdir(),
                detail=error.strerror,
            ) from None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        yield from self._held
        for start, size in self._places:
            self._file.seek(start)
            yield pl.read_ipc_stream(self._file.read(size))
