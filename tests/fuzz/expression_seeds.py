import struct

BREGX, CONSTS = 0x92, 0x11


def seeds() -> list[bytes]:
    """Each operation from DW_OP_deref to DW_OP_lit0, on a stack of three values."""
    start = [(BREGX, 7, 8), (CONSTS, 0, 3), (CONSTS, 0, 2)]
    programs = ([*start, (atom, 0, 1)] for atom in range(0x06, 0x31))
    return [b"\0" + b"".join(struct.pack("=BBQ", *op) for op in ops) for ops in programs]
