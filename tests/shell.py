"""What a program receives when a line is typed into this platform's shell."""

import json
import subprocess
import sys

from mogstudio.publishing.snippets import command_line


def shell_words(line):
    echo = command_line([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"])
    return json.loads(subprocess.check_output(f"{echo} {line}", shell=True))
