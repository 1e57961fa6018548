"""Parses and prints its standard library's source for SECONDS."""

import argparse
import ast
import inspect
import sys
import time

source = inspect.getsource(argparse)
end = time.monotonic() + float(sys.argv[1])
while time.monotonic() < end:
    ast.unparse(ast.parse(source))
