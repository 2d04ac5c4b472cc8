# SPDX-License-Identifier: GPL-2.0-or-later
"""macbench_algs and the library calls against Crypto++ and hashlib, on seeded random inputs."""

import json
import random
import subprocess

import pytest

from macbench.peer import Inputs, Peer
from macbench.peer.vectors import CIPHERS, MACBENCH_CIPHERS, build_vector

EAX_PAPER = ("aes", "rc6", "rc5", "twofish", "cast5", "camellia", "idea", "des", "des3_ede")
AES_KEYS = (16, 24, 32)
KEY_SIZES = {
    "aes": AES_KEYS, "camellia": AES_KEYS, "twofish": AES_KEYS, "rc6": AES_KEYS,
    "rc5": (1, 5, 8, 16, 23, 32, 105, 255), "rc5_16": (3, 16, 137, 255), "cast5": (5, 10, 11, 16),
}  # fmt: skip
# Around the edges of cipher blocks, of interleaved groups of them, of VMAC's blocks and of pages.
LENGTHS = (0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 56, 64, 127, 128, 129, 256, 1420, 4097)


def key_for(rng, cipher):
    return rng.randbytes(rng.choice(KEY_SIZES.get(cipher, [CIPHERS[cipher][1]])))


def messages(rng, multiple=1):
    lengths = {n - n % multiple for n in (*LENGTHS, *rng.sample(range(600), 3))}
    return [rng.randbytes(length) for length in sorted(lengths)]


def mode_cases(rng):
    for cipher in MACBENCH_CIPHERS:
        block = CIPHERS[cipher][0]
        for msg in messages(rng, block)[1:]:
            yield f"ecb({cipher})", Inputs(key_for(rng, cipher), msg=msg)
            yield f"cbc({cipher})", Inputs(key_for(rng, cipher), rng.randbytes(block), msg=msg)
        for msg in messages(rng):
            yield f"cmac({cipher})", Inputs(key_for(rng, cipher), msg=msg)
            counter = rng.randbytes(rng.randrange(block)).ljust(block, b"\xff")
            yield f"ctr({cipher})", Inputs(key_for(rng, cipher), counter, msg=msg or b"\0")


def key_cases(rng):
    for cipher in ("rc5", "rc6"):
        for size in (*range(1, 10), 103, 104, 105, 175, 176, 177, 254, 255):
            yield f"ecb({cipher})", Inputs(rng.randbytes(size), msg=rng.randbytes(16))
    # IDEA's multiplication treats the word 0 apart, in keys and in data.
    words = (b"\0\0", b"\0\1", b"\xff\xff", b"\x80\0")
    for _ in range(12):
        key, msg = (b"".join(rng.choices(words, k=count)) for count in (8, 64))
        yield "ecb(idea)", Inputs(key, msg=msg)


def eax_cases(rng):
    for cipher in (*EAX_PAPER, "rc5_16"):
        for msg in messages(rng):
            nonce, aad = rng.randbytes(CIPHERS[cipher][0]), rng.randbytes(rng.choice(LENGTHS[:-1]))
            yield f"eax({cipher})", Inputs(key_for(rng, cipher), nonce, aad, msg)


def vmac_cases(rng):
    for algorithm, keys in (("vmac64(aes)", [16]), ("vmac128(aes)", AES_KEYS)):
        for msg in (*messages(rng), b"\xff" * 1000, bytes(1000)):
            nonce = bytes([rng.randrange(128)]) + rng.randbytes(15)
            yield algorithm, Inputs(rng.randbytes(rng.choice(keys)), nonce, msg=msg)


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    rng = random.Random(1)
    path = tmp_path_factory.mktemp("algorithms") / "random.jsonl"
    cases = (*mode_cases(rng), *key_cases(rng), *eax_cases(rng), *vmac_cases(rng))
    with Peer() as peer:
        path.write_text("".join(json.dumps(build_vector(peer, *case)) + "\n" for case in cases))
    return path


@pytest.mark.parametrize(
    "target", ["uml", *(pytest.param(t, marks=pytest.mark.slow) for t in ("x86", "armhf"))]
)
def test_random_rows_from_cryptopp_pass(macvm, vectors, target):
    done = macvm("--target", target, "--copy", vectors, "--", "macctl", "check", vectors.name)
    count = len(vectors.read_text().splitlines())
    assert done.stdout.endswith(f"{count} passed, 0 failed, 0 skipped\n"), done.stdout + done.stderr
    assert done.returncode == 0


# Each function's generic name, the sizes of its key and the size of its nonce.
LIBRARY_FUNCTIONS = {
    "hmac_sha1": ("hmac(sha1)", range(1, 200), 0),
    "hmac_sha512_usingrawkey": ("hmac(sha512)", range(1, 300), 0),
    "sha256_finup_2x": ("sha256-2x", range(100), 0),
    "blake2s_128": ("blake2s-128", range(33), 0),
    "blake2b": ("blake2b-512", range(65), 0),
    "aes_cmac_usingrawkey": ("cmac(aes)", AES_KEYS, 0),
    "aes_gcm": ("gcm(aes)", AES_KEYS, 12),
    "aes_ccm": ("ccm(aes)", AES_KEYS, 16),
    "chacha20poly1305": ("rfc7539(chacha20,poly1305)", [32], 12),
    "chacha20poly1305_sg_inplace": ("rfc7539(chacha20,poly1305)", [32], 12),
}


def generate_library_vectors(rng, peer):
    for function, (algorithm, key_sizes, nonce_bytes) in LIBRARY_FUNCTIONS.items():
        for msg in messages(rng, 2 if algorithm == "sha256-2x" else 1):
            prefix = bytes(4) if "chacha" in function else b""
            if function == "aes_ccm":
                prefix = bytes([rng.randint(1, 7)])
            nonce = prefix + rng.randbytes(nonce_bytes - len(prefix))
            aad = rng.randbytes(rng.choice(LENGTHS)) if nonce else b""
            inputs = Inputs(rng.randbytes(rng.choice(key_sizes)), nonce, aad, msg)
            yield build_vector(peer, algorithm, inputs) | {"alg": f"lib:{function}"}


def test_library_functions_pass_random_vectors(macvm, tmp_path):
    path = tmp_path / "library.jsonl"
    with Peer() as peer:
        lines = [json.dumps(vector) for vector in generate_library_vectors(random.Random(1), peer)]
    path.write_text("\n".join(lines))
    done = macvm("--target", "uml", "--copy", path, "--", "macctl", "check", path.name)
    assert done.stdout == f"{len(lines)} passed, 0 failed, 0 skipped\n", done.stderr


def test_known_answers_are_what_their_generator_prints(checkout):
    printed = subprocess.check_output(checkout / "tools/known-answers", text=True)
    assert printed == (checkout / "userspace/known-answers.jsonl").read_text()
