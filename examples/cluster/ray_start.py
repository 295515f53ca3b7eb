"""`ray start`, with the same options, but without its calls to outside addresses.

Even with usage statistics off, a head's API server asks cloud metadata addresses about the machine
and tells Ray's makers that statistics are off. libner has no need of that server, which also
serves the dashboard and `ray job`.
"""

import sys

from ray._private import services
from ray.scripts.scripts import start

assert callable(services.start_api_server)
services.start_api_server = lambda *_, **__: (None, None)
start(["--disable-usage-stats", '--resources={"TPU": 0}', *sys.argv[1:]])
