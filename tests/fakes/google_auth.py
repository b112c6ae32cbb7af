"""Google's token endpoint and its errors, for the fakes of all Google's APIs."""

from google.auth import jwt

from tests.fakes.server import SECRET, Fake, Response

OAUTH = {
    "client_id_env": "GOOGLE_CLIENT_ID",
    "client_secret_env": "GOOGLE_CLIENT_SECRET",
    "refresh_token_env": "GOOGLE_REFRESH_TOKEN",
}


def error(code, status, message="Refused", **details):
    return Response(
        {"error": {"code": code, "status": status, "message": message, **details}}, code
    )


def invalid(message):
    return error(400, "INVALID_ARGUMENT", message)


def unknown_keys(asked, *known):
    """Google refuses a name that its schema lacks, in a body or in a query."""
    unknown = set(asked) - set(known)
    return invalid(f"Unknown name {unknown}: Cannot find field.") if unknown else None


class FakeGoogle(Fake):
    scope: str
    # The public key of the service account that it knows, if any.
    public_key = None

    def __init__(self):
        super().__init__()
        self.tokens = set()

    def answer_signed_in(self, request) -> Response:
        raise NotImplementedError

    def secrets(self):
        return {
            "GOOGLE_CLIENT_ID": "client-0123.apps.example",
            "GOOGLE_CLIENT_SECRET": "client-secret-0123",
            "GOOGLE_REFRESH_TOKEN": SECRET,
        }

    def answer(self, request):
        if request.path == "/token":
            return self._grant(request.form)
        if request.headers.get("authorization", "").removeprefix("Bearer ") not in self.tokens:
            return error(401, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
        return self.answer_signed_in(request)

    def _grant(self, form):
        if form["grant_type"] == "refresh_token":
            client = (form["client_id"], form["client_secret"])
            if client != ("client-0123.apps.example", "client-secret-0123"):
                return Response({"error": "invalid_client"}, 401)
            is_good = form["refresh_token"] == SECRET
        else:
            is_good = self._is_signed(form["assertion"])
        if not is_good:
            return Response({"error": "invalid_grant", "error_description": "Bad Request"}, 400)
        token = f"ya29.access-{len(self.requests)}"
        self.tokens.add(token)
        return Response({"access_token": token, "expires_in": 3599})

    def _is_signed(self, assertion):
        try:
            claims = jwt.decode(
                assertion, self.public_key, audience="https://oauth2.googleapis.com/token"
            )
        except ValueError:
            return False
        return claims["scope"] == f"https://www.googleapis.com/auth/{self.scope}"
