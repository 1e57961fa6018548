def seeds() -> list[bytes]:
    return [b"1000 100 first\n0x1080 0x10 with blanks\r\n1000 0 empty\nffffffffffffffff 2 wraps"]
