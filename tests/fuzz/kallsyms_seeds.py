def seeds() -> list[bytes]:
    return [
        b"ffffffff81000000 T _text\nffffffff81000000 W start\nffffffffc0000000 t f\t[module]\n",
        b"10 t _ZNSt6vectorIiSaIiEE9push_backERKi.cold\n20 t _RINvNtCs1_4core3ptr4dropRShEB4_\n",
        b"10 t _ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE.llvm.1\r\n0 T masked",
    ]
