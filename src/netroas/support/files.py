"""Writing a file so that a reader, or a crash, finds either all of it or the one before."""

import os
from pathlib import Path
from tempfile import mkstemp

PRIVATE = 0o600


def replace_file(path: Path, content: bytes, mode: int) -> None:
    path = path.resolve()  # a link stays one
    descriptor, name = mkstemp(prefix=f".{path.name}.", dir=path.parent)
    written = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        written.chmod(mode)
        written.replace(path)
    finally:
        written.unlink(missing_ok=True)
