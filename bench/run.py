"""Measures shunt against bash, GNU's tools and its peers, in one run."""

import argparse
import os
import tempfile
from pathlib import Path

import against_peers
import downloads
import everyday
import http_load
import many_servers
import own_costs
import real_programs
import stores
import work
from report import Report

SECTIONS = {
    section.__name__: section
    for section in [
        against_peers.small_lines,
        against_peers.node,
        against_peers.routed_lines,
        against_peers.loops,
        against_peers.bulk,
        against_peers.trees,
        against_peers.jq,
        everyday.everyday,
        against_peers.start_up,
        real_programs.programs,
        downloads.network,
        stores.stores,
        http_load.server,
        many_servers.replicas,
        many_servers.pod,
        own_costs.density,
        own_costs.threads,
        own_costs.cancelling,
        own_costs.rules,
        own_costs.forking,
        own_costs.container,
        own_costs.growth,
    ]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"by default all of: {', '.join(SECTIONS)}")
    parser.add_argument(
        "--peers", nargs="*", default=against_peers.PEERS, choices=against_peers.PEERS
    )
    parser.add_argument("--data", type=Path, help="a folder that keeps the files between runs")
    parser.add_argument("--chart", type=Path, help="where to write an SVG chart")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section: {', '.join(unknown)}")

    report = Report()
    with tempfile.TemporaryDirectory() as temporary:
        data = (arguments.data or Path(temporary)).resolve()
        if not (data / "records.json").exists():
            data.mkdir(exist_ok=True)
            work.write_files(data)
        bench = against_peers.Bench(data, os.environ["SHUNT"], arguments.peers, report)
        for name in arguments.sections or SECTIONS:
            SECTIONS[name](bench)
    report.print_targets()
    if arguments.chart:
        arguments.chart.write_text(report.chart())


if __name__ == "__main__":
    main()
