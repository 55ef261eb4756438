"""`python -m agent_memsearch.cli`, for where the `memsearch` on PATH is another project's."""

from .main import main

main()
