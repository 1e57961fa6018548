"""Two processes that wake each other TIMES times."""

import os
import sys

there, back = os.pipe(), os.pipe()
is_child = os.fork() == 0
source, sink = (there[0], back[1]) if is_child else (back[0], there[1])
if not is_child:
    os.write(sink, b".")
for _ in range(int(sys.argv[1])):
    os.write(sink, os.read(source, 1))
