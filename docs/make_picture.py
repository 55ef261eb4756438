"""Draw docs/query.svg from a real run, at a terminal, on a copy of the example workspace."""

import io
import os
import pty
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

DOCS = Path(__file__).parent
COMMAND = 'memsearch query "deployment decisions" -k 4'


def main() -> None:
    printed = bytearray()

    def keep(terminal: int) -> bytes:
        printed.extend(data := os.read(terminal, 4096))
        return data

    with tempfile.TemporaryDirectory() as scratch:
        workspace = shutil.copytree(DOCS.parent / "examples/workspace", Path(scratch, "workspace"))
        os.environ.update(MEMSEARCH_WORKSPACE=str(workspace), MEMSEARCH_DAEMON="off", TERM="xterm")
        pty.spawn(shlex.split(COMMAND), keep)
    console = Console(record=True, width=100, file=io.StringIO())
    console.print(Text.from_ansi(f"$ {COMMAND}\n{printed.decode()}".replace("\r\n", "\n").rstrip()))
    # The viewer's own monospaced font will do, so that the picture fetches nothing.
    picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title=""), flags=re.DOTALL)
    (DOCS / "query.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
