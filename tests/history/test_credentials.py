import io
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import c2pa
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from forensics.errors import UsageError
from forensics.history.credentials import read_signers
from tests.history.files import history, original

PEM = serialization.Encoding.PEM
IPTC = "http://cv.iptc.org/newscodes/digitalsourcetype/"


def certificate(name, key, issuer_key, *extensions):
    def named(text):
        kinds = x509.NameOID.ORGANIZATION_NAME, x509.NameOID.COMMON_NAME
        return x509.Name([x509.NameAttribute(kind, text) for kind in kinds])

    now, day, is_root = datetime.now(UTC), timedelta(days=1), key is issuer_key
    usage = x509.KeyUsage(not is_root, False, False, False, False, is_root, is_root, False, False)
    builder = x509.CertificateBuilder(
        named("Test root"), named(name), key.public_key(), 1 + is_root, now - day, now + day
    )
    for each in (
        x509.BasicConstraints(is_root, None),
        usage,
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
        *extensions,
    ):
        builder = builder.add_extension(
            each, isinstance(each, x509.BasicConstraints | x509.KeyUsage)
        )
    return builder.sign(issuer_key, hashes.SHA256()).public_bytes(PEM)


@pytest.fixture
def listener(monkeypatch):
    """A web server of the test's own. Yields its address, and the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_POST = do_GET

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def signed(source_type, address, is_remote=False):
    """A signed original, and the root's certificate. `address` is said to know of revocations."""
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    root = certificate("Test root", root_key, root_key)
    responder = x509.AccessDescription(
        x509.AuthorityInformationAccessOID.OCSP, x509.UniformResourceIdentifier(address)
    )
    purpose = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.EMAIL_PROTECTION])
    own = certificate("Birch", key, root_key, purpose, x509.AuthorityInformationAccess([responder]))
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    action = {"action": "c2pa.created", "digitalSourceType": IPTC + source_type}
    manifest = {
        "claim_generator_info": [{"name": "Birch camera"}],
        "assertions": [{"label": "c2pa.actions", "data": {"actions": [action]}}],
    }
    builder = c2pa.Builder(manifest)
    if is_remote:
        builder.set_remote_url(f"{address}/manifest.c2pa")
        builder.set_no_embed()
    signer = c2pa.Signer.from_info(c2pa.C2paSignerInfo(b"es256", own + root, secret, None))
    builder.sign(signer, "image/jpeg", io.BytesIO(original()), result := io.BytesIO())
    return result.getvalue(), root.decode()


def test_valid_and_trusted_are_kept_apart(listener):
    data, root = signed("digitalCapture", listener[0])
    stranger = signed("digitalCapture", listener[0])[1]
    for signers, is_trusted in (("", False), (root, True), (stranger, False)):
        found = history(data, signers)
        assert (found.credentials.is_valid, found.credentials.is_trusted) == (True, is_trusted)
        assert (found.verdict, found.credentials.signer) == ("camera_like", "Birch")


def test_a_file_changed_after_signing_is_processed(listener):
    data, root = signed("digitalCapture", listener[0])
    found = history(data[:-50] + bytes([data[-50] ^ 1]) + data[-49:], root)
    assert not found.credentials.is_valid and not found.credentials.is_trusted
    assert found.verdict == "processed" and "changed after" in found.reason


def test_credentials_can_declare_a_generator(listener):
    found = history(signed("trainedAlgorithmicMedia", listener[0])[0])
    assert found.verdict == "generated" and "not on a list of trusted signers" in found.reason


@pytest.mark.parametrize("is_remote", [True, False], ids=["manifest", "revocation"])
def test_reading_credentials_opens_no_connection(listener, is_remote):
    address, requests = listener
    data, root = signed("digitalCapture", address, is_remote)
    requests.clear()
    found = history(data, root)
    assert requests == [] and ("never fetched" in found.reason) == is_remote
    # The same file does make the library call, where it is allowed to.
    online = {"verify": {"remote_manifest_fetch": True, "ocsp_fetch": True}}
    context = c2pa.Context.from_dict(online | {"trust": {"trust_anchors": root}})
    with suppress(c2pa.C2paError):
        c2pa.Reader("image/jpeg", io.BytesIO(data), None, context)
    assert requests


def test_a_file_of_signers_must_hold_certificates(tmp_path, listener):
    root = signed("digitalCapture", listener[0])[1]
    (path := tmp_path / "signers.pem").write_text(f"Our root\n{root}")
    assert read_signers(path) == root
    path.write_text("none")
    with pytest.raises(UsageError, match="no certificates"):
        read_signers(path)
