"""The methods of `Memory` that read."""

from .base import MemoryBase


class Reading(MemoryBase):
    pass
