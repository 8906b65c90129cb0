import os
import subprocess
import sys

RUN_A_NETWORK = """
import os, sys

def stop_before_telemetry_can_start(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

sys.addaudithook(stop_before_telemetry_can_start)
import numpy as np
from indexer.melody.encoder import encode
print(encode(np.ones((3, 96), np.float32)).shape)
"""


def test_running_a_network_leaves_no_device_id_or_telemetry(tmp_path, pytestconfig):
    folders = ("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "TMPDIR")
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= dict.fromkeys(folders, str(tmp_path)) | {
        "PYTHONPATH": str(pytestconfig.rootpath)
    }
    printed = subprocess.check_output(
        [sys.executable, "-c", RUN_A_NETWORK], cwd=tmp_path, env=environment, text=True
    )
    assert printed == "(3, 32)\n"
    assert not list(tmp_path.iterdir())
