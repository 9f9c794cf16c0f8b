"""An 8-bit grey PNG encoder for images that are mostly long runs. On masks it is far quicker than zlib.

The data is one deflate block (RFC 1951). A run is its first byte, and then matches at a distance of 1. Every
image has the same Huffman code. A *field* is a number of up to 16 bits, with its length in the bits above.
"""

import struct
import zlib

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mogstudio.common import Array
from mogstudio.methods.compiling import kernel, lane_piece
from mogstudio.methods.simd.ops import WIDTH, bits, some
from mogstudio.methods.simd.planes import load

_SIGNATURE, _ZLIB_HEADER = b"\x89PNG\r\n\x1a\n", b"\x78\x01"
_SHORTEST_MATCH, _LONGEST_MATCH = 3, 258
_END_OF_BLOCK = 256
_ADLER_MODULUS = 65521
_CODE_LENGTHS = [3, *[12] * 254, 3, 11, *[6] * 28, 2]
"""For 0, the greys, 255, the block's end, the shorter matches and the longest match."""


def mask_png(mask: Array) -> bytes:
    """The PNG file of an (H, W) uint8 image."""
    pixels = np.ascontiguousarray(mask, np.uint8).view()
    pixels.flags.writeable = False  # always, so that the kernel is compiled for one signature
    fields, checksum = _encode_runs(pixels, _LITERALS, _MATCHES)
    block = _pack(np.concatenate([_BLOCK_HEADER, fields, _LITERALS[_END_OF_BLOCK:]]))
    header = struct.pack(">IIBBBBB", mask.shape[1], mask.shape[0], 8, 0, 0, 0, 0)
    data = _ZLIB_HEADER + block.tobytes() + checksum.to_bytes(4)
    return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


@kernel
def _encode_runs(image: Array, literals: Array, matches: Array) -> tuple[Array, int]:
    """The fields of the rows, each after a filter byte of 0, and the Adler-32 checksum of those bytes."""
    height, width = image.shape
    fields, count, low, high = np.empty(height * (width + 1), np.int32), 0, 1, 0
    for y in range(height):
        fields[count], count, x = literals[0], count + 1, 0
        high += low
        while x < width:
            value, length = np.int64(image[y, x]), _run_end(image, y, x) - x
            x += length
            high += length * low + value * length * (length + 1) // 2
            low += length * value
            fields[count], count, left = literals[value], count + 1, length - 1
            while left:
                covered = min(left, _LONGEST_MATCH) if left >= _SHORTEST_MATCH else 1
                fields[count] = matches[covered - _SHORTEST_MATCH] if covered > 1 else literals[value]
                count, left = count + 1, left - covered
        low, high = low % _ADLER_MODULUS, high % _ADLER_MODULUS
    return fields[:count], high << 16 | low


@lane_piece
def _run_end(image: Array, y: int, x: int) -> int:
    """The first column after x that has another value, or the row's end."""
    value, width = image[y, x], image.shape[1]
    while x + WIDTH <= width:
        others = ~(load(image, y * width + x) == value)
        if some(others):
            return x + trailing_zeros(bits(others))
        x += WIDTH
    while x < width and image[y, x] == value:
        x += 1
    return x


@kernel
def _pack(fields: Array) -> Array:
    """The fields one after another as bytes, lowest bit first."""
    packed, count, pending, used = np.empty(2 * len(fields) + 2, np.uint8), 0, 0, 0
    for field in fields:
        pending |= (field & 0xFFFF) << used
        used += field >> 16
        # Two bytes are always written, because a branch here would often be mispredicted.
        packed[count], packed[count + 1] = pending & 0xFF, pending >> 8 & 0xFF
        count, pending, used = count + (used >> 3), pending >> (used & ~7), used & 7
    packed[count] = pending
    return packed[: count + (used + 7) // 8]


def _field(value: int, length: int) -> int:
    return length << 16 | value


def _huffman_fields(lengths: list[int]) -> list[int]:
    """Each symbol's canonical code, with its bits reversed, since codes are stored highest bit first."""
    fields, taken = [0] * len(lengths), 0.0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths)):
        code = int(taken * 2**length)
        fields[symbol] = _field(int(f"{code:0{length}b}"[::-1], 2), length)
        taken += 2**-length
    return fields


def _match_fields(codes: list[int]) -> list[int]:
    """For each length of match: its code, its extra bits, and one bit of 0 for the distance."""
    fields = []
    for place, code in enumerate(codes[:-1]):
        extra_bits, length = max(place // 4 - 1, 0), code >> 16
        fields += [code + _field(extra << length, extra_bits + 1) for extra in range(2**extra_bits)]
    return [*fields[:-1], codes[-1] + _field(0, 1)]


def _header_fields() -> list[int]:
    """The last block, with its own codes: 286 for literals and lengths, and two of one bit for distances."""
    counts = [_field(1, 1), _field(2, 2), _field(286 - 257, 5), _field(2 - 1, 5), _field(19 - 4, 4)]
    # The codes' lengths are coded too: the three symbols for repeats are unused, and 0 to 15 take four bits.
    sizes, codes = [_field(0, 3)] * 3 + [_field(4, 3)] * 16, _huffman_fields([4] * 16)
    return counts + sizes + [codes[length] for length in (*_CODE_LENGTHS, 1, 1)]


_CODES = _huffman_fields(_CODE_LENGTHS)
_LITERALS = np.array(_CODES[: _END_OF_BLOCK + 1], np.int32)
_MATCHES = np.array(_match_fields(_CODES[_END_OF_BLOCK + 1 :]), np.int32)
_BLOCK_HEADER = np.array(_header_fields(), np.int32)
