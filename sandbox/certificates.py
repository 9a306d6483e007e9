"""The keys and certificates of one cluster, or of the simulated AWS."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from sandbox.wire import DOMAIN, S3_DOMAIN

_AUTHORITY = "settle-sandbox-ca"


def write_all(directory: Path) -> None:
    """Write ca.crt, server.crt, server.key and service-accounts.key."""
    authority, server, accounts = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
    signs_certificates = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
    ca = (
        _certificate(_AUTHORITY, authority)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
    )
    hosts = ("localhost", f"*.{DOMAIN}", f"*.{S3_DOMAIN}", f"*.s3-control.{DOMAIN}")
    names = [x509.IPAddress(ipaddress.ip_address("127.0.0.1")), *map(x509.DNSName, hosts)]
    issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key())
    serving = (
        _certificate("kube-apiserver", server)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(issuer, critical=False)
    )
    for name, builder in (("ca", ca), ("server", serving)):
        signed = builder.sign(authority, hashes.SHA256())
        (directory / f"{name}.crt").write_bytes(signed.public_bytes(Encoding.PEM))
    for name, key in (("server", server), ("service-accounts", accounts)):
        pem = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
        (directory / f"{name}.key").write_bytes(pem)


def server_context(directory: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(directory / "server.crt", directory / "server.key")
    return context


def _certificate(subject: str, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return x509.CertificateBuilder(
        issuer_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _AUTHORITY)]),
        subject_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject)]),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(hours=1),
        not_valid_after=now + timedelta(days=365),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
