from typing_extensions import TypedDict

from hub.api.admission import Access
from hub.api.endpoints import Call, Endpoints, Reply
from hub.api.shapes import Deleted
from hub.base.errors import Refusal
from hub.base.inputs import Input
from hub.tokens.models import NewToken, Token, TokenEdit
from hub.tokens.store import Credentials, mcp_token_of

endpoints = Endpoints(path_parameters={"id": "The token's id, which is not its secret."})


class Minted(Token):
    token: str
    """The secret, to send as a bearer token. The hub does not show it again."""
    mcp_url: str
    """The MCP address that acts as this token. It is a secret too."""


class TokenList(TypedDict):
    tokens: list[Token]
    """Every minted token that has not been revoked."""


@endpoints.add("POST", "/api/tokens", gives=Minted, access=Access.BOSS)
async def mint_token(call: Call, new: NewToken) -> Reply:
    """Mint a token for one agent. Its secret is shown only here."""
    if not call.caller.strict:
        raise Refusal(409, "shared_mode", "tokens mean nothing while any agent can be the boss; set BUREAU_BOSS_TOKEN")
    token, secret = await call.service(Credentials).mint(call.caller, new)
    return {"id": token["id"], "token": secret, "mcp_url": f"{call.address}/mcp/{mcp_token_of(secret)}", **token}


@endpoints.add("GET", "/api/tokens", gives=TokenList, access=Access.BOSS)
async def list_tokens(call: Call, _: Input) -> Reply:
    """The minted tokens, without their secrets."""
    return {"tokens": await call.service(Credentials).all()}


@endpoints.add("PATCH", "/api/tokens/{id}", gives=Token, access=Access.BOSS)
async def edit_token(call: Call, edit: TokenEdit) -> Reply:
    """Set how many MB a token may store in a day."""
    return dict(await call.service(Credentials).edit(call.caller, call.path["id"], edit))


@endpoints.add("DELETE", "/api/tokens/{id}", gives=Deleted, access=Access.BOSS)
async def revoke_token(call: Call, _: Input) -> Reply:
    """Revoke a token, at once and on every replica."""
    await call.service(Credentials).revoke(call.caller, call.path["id"])
    return {"deleted": True}
