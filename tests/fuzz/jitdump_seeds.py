from binaries import Jitdump


def seeds() -> list[bytes]:
    dumps = [Jitdump(order).lines(0x100, [(0, b"a.js", 1), (4, b"\xff", 2)]) for order in "<>"]
    return [dump.load(1, "f", 0x100, 8).move(2, 0x100, 0x200, 8).data for dump in dumps]
