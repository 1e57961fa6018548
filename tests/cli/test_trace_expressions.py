"""A tracepoint's text is what the kernel's C would print. The compiler says what that is."""

import random

import pytest
from perfdata import Recording
from programs import run
from tracing import Tracepoint, add_formats

FIELDS = (
    ("s64", "wide", "q"), ("u64", "bits", "Q"), ("int", "error", "i"), ("u32", "count", "I"),
    ("short", "half", "h"), ("u16", "port", "H"), ("s8", "tiny", "b"), ("u8", "byte", "B"),
)  # fmt: skip
LITERALS = "0", "1", "3", "22", "0x80", "0x80000000", "4294967295", "5U", "7LL", "9ULL", "'a'"
OPERATORS = "+", "-", "*", "&", "|", "^", "&&", "||", "<", ">", "<=", ">=", "==", "!="
PREFIXES = "", "", "- ", "~", "!", "(u8)", "(s8)", "(short)", "(int)", "(u32)", "(u64)", "(bool)"
PREAMBLE = """#include <stdbool.h>
#include <stdio.h>
typedef long long s64; typedef unsigned long long u64; typedef unsigned u32;
typedef unsigned short u16; typedef signed char s8; typedef unsigned char u8;
"""


def operand(chance: random.Random, depth: int) -> str:
    if depth and chance.randrange(3):
        inner = expression(chance, depth - 1)
        # The right sides that C defines for any left one.
        if not chance.randrange(4):
            inner = f"({inner}) {chance.choice(['<<', '>>', '/', '%'])} {chance.randrange(1, 31)}"
        return f"{chance.choice(PREFIXES)}({inner})"
    leaves = [f"REC->{name}" for _, name, _ in FIELDS] * 2 + list(LITERALS)
    return chance.choice(PREFIXES) + chance.choice(leaves)


def expression(chance: random.Random, depth: int) -> str:
    text = operand(chance, depth)
    for _ in range(chance.randrange(4)):
        text += f" {chance.choice(OPERATORS)} {operand(chance, depth)}"
    if depth and not chance.randrange(4):
        text += f" ? {expression(chance, depth - 1)} : {expression(chance, depth - 1)}"
    return text


def field_value(chance: random.Random, code: str) -> int:
    size = {"q": 64, "i": 32, "h": 16, "b": 8}[code.lower()]
    bits = chance.choice([0, 1, 3, -1, -22, 1 << size - 1, chance.getrandbits(size)]) % (1 << size)
    return bits - (1 << size) if code.islower() and bits >> size - 1 else bits


def printed(perfdig, tracepoint: Tracepoint, rows, **more) -> list[str]:
    recording = Recording(tracepoint.event(), **more)
    add_formats(recording, tracepoint)
    for time, row in enumerate(rows, 1):
        recording.sample(time=time, raw=tracepoint.payload(recording, *row))
    return perfdig("script", "-F", "trace", on=recording).lines


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_have_cs_value(perfdig, seed):
    chance = random.Random(seed)
    arguments = [f"(s64)({expression(chance, number % 3)})" for number in range(300)]
    text = f'"{"%lld " * len(arguments)}\\n", {", ".join(arguments)}'
    rows = [[field_value(chance, code) for _, _, code in FIELDS] for _ in range(20)]
    members = " ".join(f"{kind} {name};" for kind, name, _ in FIELDS)
    values = ", ".join("{" + ", ".join(f"{v % 2**64}ULL" for v in row) + "}" for row in rows)
    (perfdig.folder / "oracle.c").write_text(
        f"{PREAMBLE} struct {{ {members} }} rows[] = {{ {values} }}, *REC;\n"
        f"int main(void) {{ for (REC = rows; REC < rows + {len(rows)}; REC++) printf({text}); }}"
    )
    run(perfdig.folder, "gcc", "-w", "-fwrapv", "oracle.c", "-o", "oracle")
    expected = list(map(str.split, run(perfdig.folder, perfdig.folder / "oracle").splitlines()))
    lines = printed(perfdig, Tracepoint("a:b", 1, FIELDS, text), rows, big_endian=seed % 2)
    assert len(lines) == len(expected) == len(rows)
    for row, line, numbers in zip(rows, lines, expected, strict=True):
        for argument, ours, theirs in zip(arguments, line.split(), numbers, strict=True):
            assert ours == theirs, (argument, row)


@pytest.mark.parametrize(
    ("argument", "texts"),
    [
        ('REC->code < 0 ? "failed" : REC->code == 2 ? "two" : "other"', "failed other two"),
        ('__print_flags(REC->code & (1 | 2), "|", { 1, "A" }, { 2, "B" })', "A|B <> B"),
        ('__print_flags(REC->code & 2, "|", { UNRESOLVED, "A" }, { 1 << (2 - 1), "B" })', "B <> B"),
        ('__print_symbolic(REC->code, { UNRESOLVED, "A" }, { -1, "B" })', "B 0x0 0x2"),
        ('__print_symbolic(REC->code, { 1ULL << 32, "A" }, { -1, NULL })', "0xffffffff 0x0 0x2"),
        ("__print_symbolic(REC->code)", "0xffffffff 0x0 0x2"),
        ('REC->name[0] ? (char *)REC->name : REC->ent.pid ? "pid" : "none"', "x none x"),
    ],
)
def test_names_are_chosen_as_the_kernel_does(perfdig, argument, texts):
    fields = ("int", "code", "i"), ("char", "name[4]", "4s")
    tracepoint = Tracepoint("a:b", 1, fields, f'"<%s>", {argument}')
    lines = printed(perfdig, tracepoint, [(-1, b"x"), (0, b""), (2, b"x")])
    assert lines == [text if text == "<>" else f"<{text}>" for text in texts.split()]
