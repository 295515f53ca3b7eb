"""A real nginx on loopback, which speaks HTTPS with a throwaway certificate."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "
    "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)
SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {
        listen 127.0.0.1:%d ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        %s
    }
}
"""


def _listens(port):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, location):
    """Gives the file of its certificate."""
    program = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    assert program, "nginx is not installed: `make test` sees to that."
    folder.mkdir()
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    # As root it would hand its folders to another user.
    own_user = "user root;" * (os.geteuid() == 0)
    (folder / "nginx.conf").write_text(own_user + SETTINGS % (port, location))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            while not _listens(port):
                assert server.poll() is None
                time.sleep(0.02)
            yield folder / "certificate.pem"
        finally:
            server.terminate()
