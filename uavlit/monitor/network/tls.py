"""Whom a client trusts, and the certificate that it shows."""

import ssl
from pathlib import Path
from typing import NoReturn

from uavlit.errors import UserError


def tls_context(ca_file: Path | None, cert_file: Path | None, key_file: Path | None) -> ssl.SSLContext:
    """Without `ca_file`, the system's authorities are trusted. Without `key_file`, the key is in `cert_file`."""

    def refuse_passphrase() -> NoReturn:  # OpenSSL would ask at a terminal, which a service lacks
        raise UserError(f"{key_file or cert_file} has a passphrase; `openssl pkey` writes a copy without one")

    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise UserError(f"{ca_file} cannot be read as a PEM certificate: {error.strerror}") from None
    if ca_file:  # Python 3.13 refuses an authority without keyUsage, and `openssl req -x509` gives it none
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if cert_file:
        try:
            context.load_cert_chain(cert_file, key_file, refuse_passphrase)
        except OSError as error:
            files = f"{cert_file} and {key_file}" if key_file else f"{cert_file} (there is no --key-file)"
            raise UserError(f"no PEM certificate with its own key in {files}: {error.strerror}") from None
    return context
