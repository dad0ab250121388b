import subprocess
import sys

SCRIPT = """
import sys
from coterie.parts.compiling import compile_all

compile_all()
assert "torch" not in sys.modules
for name, module in list(sys.modules.items()):
    for key, value in vars(module).items() if name.startswith("coterie.parts.kernels.") else ():
        options = getattr(value, "targetoptions", {"forceinline": True})
        assert options.get("forceinline") or value.signatures, key
"""


def test_every_kernel_is_compiled():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
