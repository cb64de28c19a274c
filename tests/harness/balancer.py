"""nginx, with the configuration that is shipped."""

import os
import re
import shutil
import signal

from tests.harness.processes import ROOT, Process, free_port
from tests.harness.waiting import until

FRAME = """
daemon off;
{user}
pid {folder}/nginx.pid;
error_log stderr notice;
worker_rlimit_nofile 16384;
worker_shutdown_timeout 10s;
events {{ worker_connections 8192; }}
http {{
    client_body_temp_path {folder}/body;
    proxy_temp_path {folder}/proxy;
    fastcgi_temp_path {folder}/unused;
    uwsgi_temp_path {folder}/unused;
    scgi_temp_path {folder}/unused;
    {shipped}
}}
"""


class Balancer(Process):
    def __init__(self, folder, replicas, directives=""):
        """`directives` go before the shipped ones."""
        self._folder, self.port, self._directives = folder, free_port(), directives
        folder.mkdir(exist_ok=True)
        self._configure(replicas)
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "nginx is not installed; `make test` installs it"
        super().__init__([program, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"], port=self.port)

    def send_to(self, replicas):
        """Change the replicas, as a cluster does when one's readiness changes."""
        retired = self.output.count("gracefully shutting down")
        self._configure(replicas)
        self.signal(signal.SIGHUP)
        until(lambda: self.output.count("gracefully shutting down") > retired)

    def _configure(self, replicas):
        shipped = (ROOT / "deploy/nginx.conf").read_text().replace("listen 8080", f"listen 127.0.0.1:{self.port}")
        servers = "".join(f"server 127.0.0.1:{replica.port} max_fails=0;\n" for replica in replicas)
        shipped = self._directives + re.sub(r"(\s*server hub-.*)+", servers, shipped)
        user = "user root;" if os.geteuid() == 0 else ""
        (self._folder / "nginx.conf").write_text(FRAME.format(folder=self._folder, user=user, shipped=shipped))
