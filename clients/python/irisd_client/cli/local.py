"""Commands that run without a daemon, or that make one."""

import os
import subprocess
import sys
from typing import Any, NoReturn

from irisd_client import launcher
from irisd_protocol import discovery, errors, quickjson

Json = dict[str, Any]


def in_own_process(command: str) -> Json:
    """`setup` and `doctor` belong to the daemon's package, which clients do not import."""
    done = subprocess.run(launcher.daemon_command("irisd.setup", command), stdout=subprocess.PIPE)
    if not done.stdout:
        raise errors.Unavailable(f"iris {command} could not run.", hint="Reinstall IRIS.")
    result: Json = quickjson.loads(done.stdout)
    return result


def connect(params: Json, *, as_json: bool) -> NoReturn:
    folder = discovery.data_dir(os.environ)
    state = discovery.live_state(folder)
    if state and not launcher.stop(folder, if_idle=True):
        raise errors.DaemonError(
            f"A daemon that is in use already runs at {discovery.address(state)} (pid "
            f"{state['pid']}).",
            hint="Stop it with `iris stop`, or set another IRIS_DATA_DIR.",
        )
    arguments = [str(params.get("port", 4000)), *["--json"] * as_json]
    for key, flag in (("host", "--host"), ("maxConnections", "--max-connections")):
        arguments += [f"{flag}={params[key]}"] if key in params else []
    os.execv(sys.executable, launcher.daemon_command("irisd", *arguments))
