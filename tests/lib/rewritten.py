"""Takes apart what inject wrote."""

import struct

from perfdata import SAMPLE, records_of


def samples_of(data: bytes) -> list[bytes]:
    return [record for kind, record in records_of(data) if kind == SAMPLE]


def features_of(data: bytes) -> dict[int, bytes]:
    order = "<" if data[:8] == b"PERFILE2" else ">"
    table = sum(struct.unpack_from(order + "QQ", data, 40))
    words = struct.unpack_from(order + "4Q", data, 72)
    numbers = [number for number in range(256) if words[number // 64] >> number % 64 & 1]
    sections = struct.iter_unpack(order + "QQ", data[table : table + 16 * len(numbers)])
    return {n: data[at : at + size] for n, (at, size) in zip(numbers, sections, strict=True)}


def text(perfdig, path, *options) -> str:
    """What script prints for a recording that must be sound."""
    return perfdig("script", "-i", path, *options).out
