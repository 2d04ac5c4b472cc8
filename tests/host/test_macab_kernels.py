# SPDX-License-Identifier: GPL-2.0-or-later
"""macab and "macctl vectors" on real kernels."""

import hmac
import json
import re
import subprocess

import pytest
from macab_support import commit_all, run_git

from macbench.guest import cache, kernels
from macbench.guest.host import CHECKOUT

MACAB = CHECKOUT / "tools/macab"
CMAC_PATCH = CHECKOUT / "docs/examples/faster-cmac.patch"
TIMEOUT_S = 1800
builds_kernels = pytest.mark.on_demand("links several kernels")

VECTORS_SCRIPT = """
macctl run 'hmac(sha256)' 'vmac64(aes)' 'ccm(aes)' 'rfc4106(gcm(aes))' 'cbc(aes)' sha1 null \
    'authenc(hmac(sha1),cbc(aes))' --size 1424 --volume 1424 --iterations 1 --json run.json >&2
macctl vectors run.json >vectors.jsonl
macctl check vectors.jsonl
"""


def run_macab(*arguments):
    command = [MACAB, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)


def test_recorded_vectors_are_correct_and_pass_check(macvm, tmp_path):
    process = macvm("--target", "uml", "--output", tmp_path, "--", "sh", "-ec", VECTORS_SCRIPT)
    assert process.returncode == 0, process.stderr
    vectors = [json.loads(line) for line in (tmp_path / "vectors.jsonl").read_text().splitlines()]
    assert process.stdout.endswith(f"{len(vectors)} passed, 0 failed, 0 skipped\n")
    assert len({vector["alg"] for vector in vectors}) == 7

    hmac_vectors = [
        [bytes.fromhex(vector[name]) for name in ("key", "msg", "tag")]
        for vector in vectors
        if vector["alg"] == "hmac(sha256)"
    ]
    assert {len(message) for _, message, _ in hmac_vectors} >= {*range(171), 1424, 4095, 16385}
    assert all(tag == hmac.digest(key, message, "sha256") for key, message, tag in hmac_vectors)


@pytest.mark.slow
def test_two_built_kernels_are_compared():
    build = kernels.get_kernel("uml").build
    process = run_macab(
        build, build, "--time-limit", "0", "--threshold", "1000", "--", "run", "md5"
    )
    assert process.returncode in (0, 125), process.stderr
    assert re.search(r"outputs against OLD's: \d{3} passed, 0 failed", process.stderr)
    assert "Medians of 2 old and 2 new boots." in process.stdout


@builds_kernels
def test_a_faster_patch_with_wrong_tags_fails(tmp_path):
    """Only messages of whole blocks are wrong, so the built-in known answer passes."""
    kernels.get_kernel("uml")
    patch = tmp_path / "wrong.patch"
    patch.write_text(CMAC_PATCH.read_text().replace("&data[nencrypted * ", "&data[0 * "))
    process = run_macab("--patch", patch, "--", "run", "cmac(aes)", "--size", "64")
    assert process.returncode == 1, process.stderr
    assert "The first is a message of 32 bytes" in process.stdout


def clone_uml_source(tree):
    """Check out only lib/crypto of a repository that has the uml target's whole source."""
    source = kernels.get_simd_source()

    def populate(repository):
        run_git(repository, "init")
        uncompressed_pack = ("-c", "core.compression=0", "-c", "core.bigFileThreshold=1")
        run_git(repository, *uncompressed_pack, f"--work-tree={source}", "add", "--all", "--force")
        run_git(repository, "commit", "--quiet", "--message", "good")

    repository = cache.get_or_create_entry("git-uml", source, "importing the source", populate)
    run_git(tree, "clone", "--shared", "--sparse", repository, ".")
    run_git(tree, "sparse-checkout", "set", "lib/crypto")


@builds_kernels
def test_git_bisect_names_the_slow_commit(tmp_path):
    kernels.get_kernel("uml")
    clone_uml_source(tmp_path)
    good = run_git(tmp_path, "rev-parse", "HEAD").strip()
    file = tmp_path / "lib/crypto/sha256.c"
    original = file.read_text()
    statement = "\tctx->buf[partial++] = 0x80;\n"
    delay = "\tfor (int i = 0; i < 2000; i++)\n\t\tbarrier();\n"
    assert statement in original
    slow = original.replace(statement, delay + statement)
    history = {
        "first": original,
        "second": original,
        "broken": f"{original}syntax error\n",
        "repaired": f"{original}/* repaired */\n",
        "slow": slow,
        "last": slow,
    }
    commits = {}
    for subject, text in history.items():
        file.write_text(text)
        commits[subject] = commit_all(tmp_path, subject)

    run_git(tmp_path, "bisect", "start", "HEAD", good)
    macab = (MACAB, "--tree", ".", "--bisect", good, "--threshold", "30")
    output = run_git(tmp_path, "bisect", "run", *macab, "--", "run", "sha256", "--size", "64")

    assert f"{commits['slow']} is the first bad commit" in output
    assert f"git bisect skip {commits['broken']}" in run_git(tmp_path, "bisect", "log")
    assert run_git(tmp_path, "status", "--porcelain") == ""
