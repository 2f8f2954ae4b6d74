"""An OIDC provider on loopback: it signs tokens and publishes its keys."""

import json
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.support.upstream import Raw

ISSUER = "https://id.example.com"
AUDIENCE = "gateway"


def claims(**changes):
    """Alice's. A claim set to None is left out."""
    usual = {"iss": ISSUER, "aud": AUDIENCE, "sub": "alice", "exp": int(time.time()) + 86400}
    return {name: value for name, value in (usual | changes).items() if value is not None}


class Signer:
    def __init__(self, key_id, algorithm="ES256"):
        self.key_id, self.algorithm = key_id, algorithm
        match algorithm:
            case "ES256":
                self.key = ec.generate_private_key(ec.SECP256R1())
            case "EdDSA":
                self.key = ed25519.Ed25519PrivateKey.generate()
            case _:
                self.key = rsa.generate_private_key(65537, 2048)

    def token(self, **changes):
        return jwt.encode(claims(**changes), self.key, self.algorithm, {"kid": self.key_id} if self.key_id else None)

    def jwk(self):
        public = jwt.get_algorithm_by_name(self.algorithm).to_jwk(self.key.public_key(), as_dict=True)
        return public | {"alg": self.algorithm, "use": "sig"} | ({"kid": self.key_id} if self.key_id else {})


def key_set(*signers):
    return json.dumps({"keys": [signer.jwk() for signer in signers]}).encode()


def publish(server, *signers):
    server.respond = lambda _: Raw(key_set(*signers))


def jwt_config(server, **changes):
    return {"issuer": ISSUER, "audience": AUDIENCE, "jwks_url": f"{server.url}/jwks", **changes}
