"""Many open streams in one process."""

from pathlib import Path
from tempfile import TemporaryDirectory

import trustme

from benchmarks import servers
from benchmarks.client import hold_streams
from benchmarks.report import figure, table
from benchmarks.workloads import LONG, LONG_AND_LARGE

_PER_SECOND = 500


async def measure() -> None:
    rows = []
    with TemporaryDirectory() as folder:
        authority, trusted, pem = trustme.CA(), str(Path(folder, "ca.pem")), str(Path(folder, "server.pem"))
        authority.cert_pem.write_to_path(trusted)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        with servers.upstream() as plain, servers.upstream(pem) as secure:
            for title, url, workload, count in (
                ("5,000 with small requests", plain.url, LONG, 5000),
                ("1,000 with 200 KB requests, over TLS", secure.url.replace("http", "https"), LONG_AND_LARGE, 1000),
            ):
                for start in (servers.bare, servers.gateway):
                    with start(url, SSL_CERT_FILE=trusted) as server:
                        most, errors, longest = await hold_streams(server, workload, count, _PER_SECOND)
                        peak = figure(server.megabytes("HWM"))
                    rows.append([title, server.name, f"{most:,}", errors, f"{longest:.1f}", peak])
    table(["Streams", "Through", "Open at once", "Errors", "Longest, s", "Peak memory, MB"], rows)
