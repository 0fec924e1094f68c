"""Prints one JSON document for the CLI to show."""

import json
import os
import sys
from pathlib import Path

from irisd.call import Call, Connection
from irisd.setup.doctor import diagnose
from irisd.setup.install import install
from irisd.workspace import Workspace
from irisd_protocol.errors import IrisError

call = Call(Connection(), os.environ, Workspace.around(Path.cwd()))
try:
    print((install if sys.argv[1] == "setup" else diagnose)(call).model_dump_json())
except IrisError as error:
    print(json.dumps({"status": "error", "error": error.as_json()}))
