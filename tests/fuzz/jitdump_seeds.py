from binaries import Jitdump, cfa, saved


def seeds() -> list[bytes]:
    dumps = [Jitdump(order).lines(0x100, [(0, b"a.js", 1), (4, b"\xff", 2)]) for order in "<>"]
    dumps = [dump.unwinding(cfa(7, 8) + saved(16, -8), 8) for dump in dumps]
    return [dump.load(1, "f", 0x100, 8).move(2, 0x100, 0x200, 8).data for dump in dumps]
