"""The trial parse of a page that may pass a limit. It has its own process, as the parser cannot be interrupted.

Run as a script, it reads the page from standard input and prints the number of its elements and their depth.
"""

import subprocess
import sys
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser


def tree_size(html: bytes, seconds: int, memory: int) -> tuple[int, int] | None:
    """The count of elements and their depth, or None if the tree takes more CPU seconds or bytes than that to build."""
    command = [sys.executable, "-P", __file__, str(seconds), str(memory)]
    # Where CPU time can be limited the clock is left out of it: on a busy machine a process mostly waits.
    timeout = 3 * seconds if sys.platform == "win32" else None
    try:
        done = subprocess.run(command, input=html, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        return None
    if done.returncode:
        return None
    elements, depth = map(int, done.stdout.split())
    return elements, depth


def _main(seconds: int, memory: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for kind, most in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, memory)):
            with suppress(ValueError, OSError):  # a lower limit holds already
                resource.setrlimit(kind, (most, most))
    tree = LexborHTMLParser(sys.stdin.buffer.read())
    assert tree.root is not None
    count = depth = 0
    levels = [iter([tree.root])]
    while levels:
        if (node := next(levels[-1], None)) is None:
            levels.pop()
        elif node.is_element_node:
            count, depth = count + 1, max(depth, len(levels))
            levels.append(node.iter())
    print(count, depth)


if __name__ == "__main__":
    _main(int(sys.argv[1]), int(sys.argv[2]))
