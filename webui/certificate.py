"""The self-signed certificate under which phones reach the laptop. Browsers give the camera only to HTTPS pages."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

LIFE = timedelta(days=800)  # Apple's systems refuse over 825
LEAST_LEFT = timedelta(days=7)
CLOCK_ERROR = timedelta(days=2)
MOST_ADDRESSES = 32


def ensure_certificate(path: Path, addresses: Sequence[str]) -> None:
    """Leaves a certificate for these addresses, with its key, in a PEM file.

    A phone warns again whenever the certificate changes. So it is kept while it is valid, and a new one still names the
    earlier addresses: a laptop that goes between home and the club needs no third.
    """
    now, known = datetime.now(UTC), []
    try:
        old = x509.load_pem_x509_certificate(path.read_bytes())
    except (OSError, ValueError):
        pass
    else:
        known = [str(name.value) for name in old.extensions.get_extension_for_class(x509.SubjectAlternativeName).value]
        if set(addresses) <= set(known) and old.not_valid_before_utc < now < old.not_valid_after_utc - LEAST_LEFT:
            return
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=flickref")
    names = [x509.IPAddress(ip_address(each)) for each in dict.fromkeys([*addresses, *known])]
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - CLOCK_ERROR)
        .not_valid_after(now + LIFE)
        .add_extension(x509.SubjectAlternativeName(names[:MOST_ADDRESSES]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    # The key goes first, so that a write that breaks off leaves no certificate, and is done again.
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secret + certificate.public_bytes(pem))
