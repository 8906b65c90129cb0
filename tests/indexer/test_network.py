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
# The variable stays set here, or this test would itself send telemetry.
IMPORT_IT_FIRST = """
import onnxruntime
onnxruntime.disable_telemetry_events = lambda: print("off")
session = onnxruntime.InferenceSession
onnxruntime.InferenceSession = lambda *arguments: print("session") or session(*arguments)
"""


def test_events_are_turned_off_for_a_program_that_imported_the_runtime_first():
    printed = subprocess.check_output(
        [sys.executable, "-c", IMPORT_IT_FIRST + RUN_A_NETWORK],
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
        text=True,
    )
    assert printed.startswith("off\nsession\n")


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
