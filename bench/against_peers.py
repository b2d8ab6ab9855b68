"""The same lines on shunt, on bash with GNU's tools, and on the peers."""

import math
import statistics
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import work
from compare import Times, duration, ratio, time_all
from products import Product, Program, Served
from report import Report, print_head, print_row, value_of

PEERS = ["bashkit", "just-bash", "mirage"]
IN_RAM = "mkdir /ram; cp -r /data/{} /ram; cd /ram"


@dataclass
class Bench:
    data: Path
    program: str
    peers: list[str]
    report: Report

    @contextmanager
    def products(self, setup: str, ram: str = "") -> Iterator[dict[str, Product]]:
        with ExitStack() as stack:
            served = {name: Served(name, self.data, setup) for name in ["shunt", *self.peers]}
            if ram:
                served["shunt in RAM"] = Served("shunt", self.data, IN_RAM.format(ram))
            yield {
                "bash": Program("bash", "-c", cwd=self.data),
                **{name: stack.enter_context(one) for name, one in served.items()},
            }

    def table(
        self, title: str, jobs: dict[str, str], products: dict[str, Product]
    ) -> dict[str, dict[str, Times]]:
        others = ["bash", *self.peers]
        ram = [name for name in products if name == "shunt in RAM"]
        print_head(title, "Work", "shunt", *ram, *(f"{name} ÷ shunt" for name in others))
        results = {}
        for job, line in jobs.items():
            times = results[job] = time_all(products, line)
            ratios = [ratio(times[name], times["shunt"]) for name in others]
            print_row(job, *(duration(times[name]) for name in ["shunt", *ram]), *ratios)
        return results


def speedups(results: dict[str, dict[str, Times]], other: str, own: str = "shunt") -> list[float]:
    """Leaves out what the other product cannot do. What shunt cannot do spoils the list."""
    return [
        value_of(ratio(times[other], times[own]))
        for times in results.values()
        if not isinstance(times[other], str)
    ]


def mean(values: list[float]) -> float:
    return math.exp(statistics.fmean(map(math.log, values)))


def small_lines(bench: Bench) -> None:
    with bench.products(work.SMALL_SETUP) as products:
        folder = bench.data / "small"
        Program("bash", "-c", cwd=bench.data).run([work.SMALL_SETUP.replace("/tmp/w", str(folder))])
        products["bash"] = Program("bash", "-c", cwd=folder)
        results = bench.table("Small lines", {f"`{line}`": line for line in work.SMALL}, products)
    bench.report.bars["small lines"] = mean(speedups(results, "bash"))
    if "bashkit" in bench.peers:
        ratios = speedups(results, "bashkit")
        bench.report.at_least("small lines, over bashkit: geometric mean", 5, mean(ratios))
        bench.report.at_least("small lines, over bashkit: the least", 1, min(ratios))


def node(bench: Bench) -> None:
    own, *peers = names = ["shunt in Node", "just-bash", "bashkit in Node"]
    print_head(
        "Small lines, awaited in Node", "Work", "shunt", *(f"{peer} ÷ shunt" for peer in peers)
    )
    results = {}
    with ExitStack() as stack:
        served = {
            name: stack.enter_context(Served(name, bench.data, work.SMALL_SETUP)) for name in names
        }
        for line in work.SMALL:
            times = results[line] = time_all(served, line)
            ratios = [ratio(times[peer], times[own]) for peer in peers]
            print_row(f"`{line}`", duration(times[own]), *ratios)
    for peer, target in zip(peers, [20, 1], strict=True):
        measured = mean(speedups(results, peer, own))
        bench.report.at_least(f"awaited small lines, over {peer}: geometric mean", target, measured)


def routed_lines(bench: Bench) -> None:
    line = "echo /jobs/a"
    with (
        Served("shunt", bench.data, ":", expression=work.EXPRESSION) as expression,
        Served("shunt", bench.data, ":", program=work.PROGRAM) as program,
        Served("mirage", bench.data, ":", program=work.PROGRAM) as mirage,
    ):
        times = time_all({"expression": expression, "program": program, "mirage": mirage}, line)
    print_head("A line routed by a script", "Policy", "shunt", "Mirage, with the program")
    for form in ["expression", "program"]:
        print_row(form, duration(times[form]), duration(times["mirage"]))
        bench.report.at_least(
            f"routed by {form}, over Mirage", 5, ratio(times["mirage"], times[form])
        )


def loops(bench: Bench) -> None:
    with bench.products("cd /data") as products:
        for job, times in bench.table("Shell loops", work.LOOPS, products).items():
            measured = ratio(times["bash"], times["shunt"])
            bench.report.at_least(f"{job}, over bash", 8 if job == "arithmetic" else 3, measured)
            bench.report.bars[job] = value_of(measured)


def bulk(bench: Bench) -> None:
    jobs = {job: line.format("big.log") for job, line in work.BULK.items()}
    with bench.products("cd /data", ram="big.log") as products:
        results = bench.table("50 MB of log", jobs, products)
    for place, own in [("disk", "shunt"), ("RAM", "shunt in RAM")]:
        ratios = speedups(results, "bash", own)
        bench.report.at_least(f"50 MB on {place}, over GNU: geometric mean", 2, mean(ratios))
        bench.report.at_least(f"50 MB on {place}, over GNU: the least", 0.9, min(ratios))
    bench.report.bars |= {
        f"{job}, 50 MB": times for job, times in zip(jobs, speedups(results, "bash"), strict=True)
    }


def trees(bench: Bench) -> None:
    with bench.products("cd /data", ram="tree") as products:
        for job, times in bench.table("10,000 files", work.TREES, products).items():
            on_disk = ratio(times["bash"], times["shunt"])
            bench.report.at_least(f"{job} on disk, over GNU", 1, on_disk)
            bench.report.at_least(
                f"{job} in RAM, over GNU", 3, ratio(times["bash"], times["shunt in RAM"])
            )
            bench.report.bars[f"{job}, 10,000 files"] = value_of(on_disk)


def jq(bench: Bench) -> None:
    with bench.products("cd /data") as products:
        times = bench.table("10 MB of JSON", {"jq": work.JQ}, products)["jq"]
    bench.report.at_least("jq, over the jq program", 1, ratio(times["bash"], times["shunt"]))
    bench.report.bars["jq, 10 MB"] = value_of(ratio(times["bash"], times["shunt"]))


def start_up(bench: Bench) -> None:
    programs = {name: Program(name, "-c", cwd=bench.data) for name in ["bash", bench.program]}
    times = time_all(programs, "echo hi")
    bench.report.at_most(
        "`shunt -c`, times `bash -c`", 4, ratio(times[bench.program], times["bash"])
    )
