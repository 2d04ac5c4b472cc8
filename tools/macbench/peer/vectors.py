# SPDX-License-Identifier: GPL-2.0-or-later
"""Vectors for `macctl check`, from inputs in the format that the kernel's API takes."""

import hashlib
import re
import struct

from . import Inputs, Peer

# Block and usual key size, in bytes.
CIPHERS = {
    "aes": (16, 16), "aria": (16, 16), "blowfish": (8, 16), "camellia": (16, 16),
    "cast5": (8, 16), "cast6": (16, 16), "des": (8, 8), "des3_ede": (8, 24), "idea": (8, 16),
    "rc5": (8, 16), "rc5_16": (8, 16), "rc6": (16, 16), "serpent": (16, 16), "sm4": (16, 16),
    "twofish": (16, 16),
}  # fmt: skip
MACBENCH_CIPHERS = ("rc5", "rc5_16", "rc6", "idea")

_MODES = ("ecb", "cbc", "ctr", "xts", "rfc3686")
_AEADS = ("eax", "gcm", "ccm", "rfc4106", "rfc4309", "rfc4543", "rfc7539", "authenc")
_ESP_IV_BYTES = 8
# An rtattr of type 1, little-endian, that holds the cipher key's length, big-endian.
_AUTHENC_HEADER = struct.pack("<HH", 8, 1)


def pack_authenc_key(mac_key: bytes, cipher_key: bytes) -> bytes:
    return _AUTHENC_HEADER + struct.pack(">I", len(cipher_key)) + mac_key + cipher_key


def _xor_bytes(a: bytes, b: bytes) -> bytes:
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def _compute_xcbc(peer: Peer, cipher: str, inputs: Inputs) -> bytes:
    """RFC 3566."""
    constants = b"\1" * 16 + b"\2" * 16 + b"\3" * 16
    keys = peer.compute_output(f"ecb({cipher})", Inputs(inputs.key, msg=constants))
    msg, mask = inputs.msg, keys[16:32]
    if len(msg) % 16 or not msg:
        msg, mask = msg + b"\x80" + bytes(15 - len(msg) % 16), keys[32:]
    masked = msg[:-16] + _xor_bytes(msg[-16:], mask)
    return peer.compute_output(f"cbc({cipher})", Inputs(keys[:16], bytes(16), msg=masked))[-16:]


def _compute_authenc(peer: Peer, arguments: str, inputs: Inputs, esn: bool) -> bytes:
    mac, cipher = arguments.split(",")
    split = len(inputs.key) - int.from_bytes(inputs.key[4:8], "big")
    ciphertext = compute_output(
        peer, cipher, Inputs(inputs.key[split:], inputs.nonce, msg=inputs.msg)
    )
    # The high half of an extended sequence number is authenticated last.
    authenticated = (
        inputs.aad[:4] + inputs.aad[8:] + ciphertext + inputs.aad[4:8]
        if esn
        else inputs.aad + ciphertext
    )
    return ciphertext + compute_output(peer, mac, Inputs(inputs.key[8:split], msg=authenticated))


def _move_salt_to_nonce(inputs: Inputs, salt_bytes: int) -> Inputs:
    """ESP's keys end in the start of the nonce, and its associated data in the IV."""
    key, salt = inputs.key[:-salt_bytes], inputs.key[-salt_bytes:]
    return Inputs(key, salt + inputs.nonce, inputs.aad[:-_ESP_IV_BYTES], inputs.msg)


def compute_output(peer: Peer, algorithm: str, inputs: Inputs) -> bytes:
    """Like Peer.compute_output(), with the kernel's wrappers and formats as well."""
    outer, _, inner = algorithm.removesuffix(")").partition("(")
    match outer:
        case "authenc" | "authencesn":
            return _compute_authenc(peer, inner, inputs, esn=outer == "authencesn")
        case "xcbc":
            return _compute_xcbc(peer, inner, inputs)
        case "ccm":  # the IV is CCM's first counter block
            return peer.compute_output(
                algorithm, inputs._replace(nonce=inputs.nonce[1 : 15 - inputs.nonce[0]])
            )
        case "rfc3686":
            salted = _move_salt_to_nonce(inputs, 4)
            return peer.compute_output(inner, salted._replace(nonce=salted.nonce + b"\0\0\0\1"))
        case "rfc4106":
            return peer.compute_output(inner, _move_salt_to_nonce(inputs, 4))
        case "rfc4309":
            return peer.compute_output(inner, _move_salt_to_nonce(inputs, 3))
        case "rfc4543":
            gmac = _move_salt_to_nonce(inputs, 4)._replace(aad=inputs.aad + inputs.msg, msg=b"")
            return inputs.msg + peer.compute_output(inner, gmac)
        case "rfc7539esp":
            return peer.compute_output(f"rfc7539({inner})", _move_salt_to_nonce(inputs, 4))
        case "poly1305":  # the message starts with the key
            return peer.compute_output(algorithm, Inputs(inputs.msg[:32], msg=inputs.msg[32:]))
        case "ecb" if inner == "cipher_null":
            return inputs.msg
        case "sha256-2x":  # the key is a salt, and each half is a message
            halves = inputs.msg[: len(inputs.msg) // 2], inputs.msg[len(inputs.msg) // 2 :]
            return b"".join(
                peer.compute_output("sha256", Inputs(msg=inputs.key + half)) for half in halves
            )
    if blake := re.fullmatch(r"(blake2[bs])-(\d+)", algorithm):
        function = hashlib.blake2b if blake[1] == "blake2b" else hashlib.blake2s
        return function(inputs.msg, key=inputs.key, digest_size=int(blake[2]) // 8).digest()
    return peer.compute_output(algorithm, inputs)


def build_vector(peer: Peer, algorithm: str, inputs: Inputs) -> dict[str, str]:
    output = compute_output(peer, algorithm, inputs)
    fields = {"key": inputs.key, "msg": inputs.msg}
    if inputs.nonce:
        fields["nonce"] = inputs.nonce
    if algorithm.startswith(_AEADS):
        fields |= {"aad": inputs.aad, "ct": output[: len(inputs.msg)]}
        fields["tag"] = output[len(inputs.msg) :]
    else:
        fields["ct" if algorithm.startswith(_MODES) else "tag"] = output
    source = "hashlib" if algorithm.startswith("blake2") else "Crypto++"
    return {"alg": algorithm, **{k: v.hex() for k, v in fields.items()}, "source": source}
