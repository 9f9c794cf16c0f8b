import numpy as np

from mogstudio.clips.block_memory import empty_block

SHAPE = 4, 1080, 1920, 3


def test_memory_is_used_again_only_when_its_last_view_is_gone():
    row = empty_block(SHAPE)[0][0]
    address, other = row.ctypes.data, empty_block(SHAPE)
    assert not np.shares_memory(row, other)
    del row
    assert empty_block(SHAPE).ctypes.data == address
