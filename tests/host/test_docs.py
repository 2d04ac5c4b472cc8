# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's links resolve, and its commands and those of --help work."""

import re
import textwrap

import pytest

from macbench.guest.host import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^ +(?:sudo |tools/macvm .*? -- )?(macctl [a-z]+\b[^|#;\n]*)", re.M)

# Shortens each command, and supplies the files that the examples name.
SETUP_SCRIPT = """
modprobe macbench_testfreq 2>/dev/null
short_timing='--duration 40ms --iterations 1'
for name in old new before after result; do
    macctl run 'hmac(sha256)' $short_timing --json $name.json >/dev/null
done
for boot in 1 2; do
    for name in old new 6.12.0 6.13.0; do cp old.json $name-$boot.json; done
done
cp job.ini nightly.ini
macctl() {
    case "$*" in
    *--scale*) command macctl "$@" --scale 0.00001 --iterations 1 ;;
    *--stress*) command macctl "$@" --stress 10ms ;;
    *--from*|*callgrind*) command macctl "$@" ;;
    run*|net*|advise*) command macctl "$@" $short_timing ;;
    tls*) command macctl "$@" --key-exchange PSK,ECDHE-ECDSA --iterations 1 ;;
    *) command macctl "$@" ;;
    esac
}
check_command() {
    # A stall of the host can leave so short a window without an operation, so try twice.
    eval "$1" >/dev/null 2>errors || eval "$1" >/dev/null 2>errors ||
        echo "$? $1: $(tail -n 1 errors)"
}
"""

# A pcap file of raw IP with the first four bytes of one packet of 100 bytes.
CAPTURE = bytes.fromhex(
    "a1b2c3d4 0002 0004 00000000 00000000 00000004 00000065"
    "00000000 00000000 00000004 00000064 45000064"
)

# UML is quick, but has no resource states and no BPF. Neither guest has valgrind.
NEEDS_QEMU = re.compile(r"--(freq|smt|park|trace|timeline)|--preset (frequency|smt|parking)")
GUESTS = {"uml": ("--target", "uml"), "qemu": ("--smt", "--cpus", "4")}


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in get_anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "guest", ["uml", pytest.param("qemu", marks=pytest.mark.on_demand("emulates four CPUs"))]
)
def test_every_command_works(guest, macctl, macvm, tmp_path):
    names = re.findall(r"^  ([a-z]+) ", macctl("--help").stdout, re.M)
    texts = [page.read_text() for page in PAGES] + [macctl(n, "--help").stdout for n in names]
    commands = dict.fromkeys(c.strip() for text in texts for c in COMMAND.findall(text))
    commands = [c for c in commands if bool(NEEDS_QEMU.search(c)) == (guest == "qemu")]
    assert len(commands) > 2

    jobs = (CHECKOUT / "docs/jobs.md").read_text()
    example = re.search(r"^    \[global\]\n(?:(?:    .*)?\n)+", jobs, re.M)[0]
    (tmp_path / "job.ini").write_text(textwrap.dedent(example))
    vector = (CHECKOUT / "userspace/known-answers.jsonl").read_text().splitlines()[0]
    (tmp_path / "vectors.jsonl").write_text(vector)
    (tmp_path / "lan.pcap").write_bytes(CAPTURE)
    (tmp_path / "commands").write_text("\n".join([*commands, "macctl run --no-such-option", ""]))
    script = (
        SETUP_SCRIPT + 'while read -r line; do check_command "$line" </dev/null; done <commands'
    )
    copies = [word for file in tmp_path.iterdir() for word in ("--copy", file)]

    process = macvm(*GUESTS[guest], *copies, "--", "sh", "-c", script)
    assert process.returncode == 0, process.stderr
    *failures, expected_failure = process.stdout.splitlines()
    assert expected_failure.startswith("2 macctl run --no-such-option")
    assert [line for line in failures if not re.match("4 .*--meter callgrind", line)] == []
