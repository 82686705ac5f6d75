"""Our text writer beside prometheus-cpp's. The work is in writer.cpp."""

import subprocess

from harness import ROOT

subprocess.run([ROOT / "scripts" / "build", "-DBUILD_TESTING=ON", "writer"], check=True,
               stdout=subprocess.DEVNULL)
subprocess.run([ROOT / "build" / "tests" / "writer"], check=True)
