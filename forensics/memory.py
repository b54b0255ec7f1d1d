"""Hand freed memory back to the system."""

import pyarrow as pa


def hand_back() -> None:
    """The allocator keeps what blocks of a table have freed, and a whole column cannot reuse it."""
    pa.default_memory_pool().release_unused()
